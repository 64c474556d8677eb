# The online shop's customers and what it sells. No product's name is part of another's.
first: [Agnes, Alban, Bruno, Carys, Cedric, Dalia, Edwin, Esme, Felix, Greta, Hamish, Ines, Ivor, Junko, Kofi, Lena,
  Marek, Mirela, Noor, Osric, Paloma, Ravi, Runa, Selim, Sunniva, Tariq, Thea, Viggo, Wanda, Yara]
last: [Ashdown, Bakare, Corvino, Delacroix, Engstrom, Farrow, Grzeskow, Haddad, Ishikawa, Jovanic, Kowalik, Lachance,
  Marchetti, Nwosu, Ostrander, Pacheco, Rahimi, Solberg, Tennant, Ulloa, Verhoef, Winslade, Yilmaz, Zamora]
providers: [postbox.example, letterly.example, mailnest.example, inkwell.example]
house_numbers: [12, 198]
streets: [Alder Row, Beacon Street, Chandler Lane, Dovecote Road, Ferry Walk, Granary Street, Heron Close, Kiln Road,
  Lantern Way, Mill Parade, Orchard Rise, Quarry Hill, Ropery Lane, Tanner Street, Weir Gardens]
towns: [Ashmere, Brackenford, Coldharbor, Dunwick, Eastmarsh, Fallowby, Greyhaven, Highcombe, Northwold, Stavely]
products:
  desk lamp: 48.50
  coffee grinder: 74.90
  kettle: 56.00
  air purifier: 189.00
  label printer: 92.40
  monitor arm: 67.80
  footrest: 45.20
  paper shredder: 118.60
  tower fan: 83.30
  headset: 104.70
  wall clock: 51.90
  space heater: 96.10
