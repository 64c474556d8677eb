"""What an evaluation would cost, and how precise its figures could be, before anything is paid for."""
