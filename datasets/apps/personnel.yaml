# The least that each grade may earn in a year, on a 40-hour week.
floors: {1: 42000, 2: 52000, 3: 64000, 4: 78000, 5: 98000}
house_numbers: [2, 180]
streets: [Alder Row, Bellfounder Lane, Cressbrook Road, Dyers Walk, Eelpie Close, Furlong Street, Gannet Way, Hopyard Rise]
towns: [Marlstow, Eddering, Port Sallow, Wexmoor, Upper Tarn]
extra_pay: [Referral award, On-call allowance, Weekend overtime, Long-service award, Moving costs]
