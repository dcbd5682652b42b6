locale: en
slots:
  Day: {type: date, direction: future}
  Time: {type: time}
  Leave: {type: time}
  Arrive: {type: time}
  People: {type: number}
  Stay: {type: number}
  Stars: {type: number}
examples:
  - I need a train to London on Friday for two people
  - A moderately priced hotel in the north, with free parking
  - Book a table for four at 19:30 on Saturday
  - Any museums in the centre? What's the entrance fee?
  - I need a taxi from Acorn House at 17:15
  - Reserve the hotel for three nights from Monday
