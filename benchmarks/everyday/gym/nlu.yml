version: "3.1"

nlu:
- intent: chat_open
  examples: |
    - yo
    - hey hey
    - hi team
    - hello gym
    - what's up
    - hey coach
    - g'day
    - hi, how's it going
    - morning guys
    - hello again
    - sup
    - good evening folks

- intent: chat_close
  examples: |
    - later
    - bye guys
    - see you at the gym
    - peace out
    - gotta go
    - cya
    - i'm out
    - goodbye team
    - catch you next time
    - have a good night
    - alright, bye
    - done for today

- intent: chat_yes
  examples: |
    - yes do it
    - yeah go for it
    - yup
    - for sure
    - ok cool
    - you bet
    - that's it
    - totally
    - works for me
    - yes i would
    - deal
    - alright

- intent: chat_no
  examples: |
    - no i wouldn't
    - nah i'm good
    - nope, not that
    - no chance
    - don't bother
    - hard pass
    - not today
    - that's not it
    - no, leave it
    - wrong
    - maybe another time
    - no no

- intent: chat_thanks
  examples: |
    - thanks heaps
    - thank u
    - ty
    - awesome, thanks
    - cheers mate
    - thanks a bunch
    - you're a legend
    - appreciate you
    - big thanks
    - thank you for doing that
    - super helpful
    - thanks coach

- intent: inform
  examples: |
    - i'm on [basic](old_tier)
    - currently [premium](old_tier)
    - i have the [day pass plan](old_tier) now
    - to [premium](new_tier)
    - i want [duo](new_tier)
    - [off-peak](new_tier)
    - [yoga](cls)
    - the [spin](cls) class
    - [tonight](when)
    - [saturday at 9](when)
    - starting [april 1](when)
    - [2 months](pause_len)
    - for [three weeks](pause_len)
    - [M48213](member_no)
    - my number is [M90577](member_no)
    - [boxing](cls) please

- intent: class_signup
  examples: |
    - book a class
    - sign me up for [yoga](cls)
    - i want to join [spin](cls) [tomorrow](when)
    - reserve a spot in [pilates](cls) on [monday](when)
    - can i get into the [6pm](when) [boxing](cls) class
    - put my name down for [circuits](cls)
    - book [M20461](member_no) into [yoga](cls)
    - save me a place [tonight](when)
    - i'd like to try a class
    - add me to [pilates](cls) [friday morning](when)
    - enrol me in [circuits](cls) on [may 12](when)
    - count me in for [boxing](cls)
    - grab me a bike for [spin](cls)

- intent: class_dropout
  examples: |
    - cancel my class
    - take me out of [spin](cls)
    - i can't make [yoga](cls) [tonight](when)
    - unbook [pilates](cls) on [wednesday](when)
    - drop my [7am](when) class
    - remove my name from [boxing](cls)
    - i'm skipping [circuits](cls) [tomorrow](when)
    - free up my spot
    - cancel the class booking for [M73302](member_no)
    - i need to pull out of [sunday](when)'s session
    - withdraw me from the class
    - cancel my [yoga](cls) reservation for [the 9th](when)

- intent: class_timetable
  examples: |
    - show the timetable
    - what classes are on [today](when)
    - when is [yoga](cls)
    - what time does [spin](cls) start on [tuesday](when)
    - is there [pilates](cls) [this weekend](when)
    - class schedule for [next week](when)
    - which days do you run [boxing](cls)
    - what's on [thursday evening](when)
    - list all your classes
    - when's the next [circuits](cls) session
    - anything running at [noon](when)
    - send me the class times
    - how often is [spin](cls) on

- intent: tier_switch
  examples: |
    - change my membership
    - upgrade me to [premium](new_tier)
    - switch from [basic](old_tier) to [duo](new_tier)
    - i want to downgrade from [premium](old_tier)
    - put me on [off-peak](new_tier) from [next month](when)
    - go to [basic](new_tier) from [off-peak](old_tier)
    - i'm on [duo](old_tier) and i want [premium](new_tier)
    - swap my [starter](old_tier) plan for [all access](new_tier)
    - move [M11894](member_no) to [basic](new_tier)
    - can i get a different plan
    - change my [off-peak](old_tier) membership on [july 1](when)
    - i'd like the [couples](new_tier) plan
    - take me off [premium](old_tier) and onto [daytime](new_tier)
    - i need a cheaper membership

- intent: sub_pause
  examples: |
    - pause my membership
    - freeze my account for [2 months](pause_len)
    - i need a break from the gym
    - put my membership on hold from [monday](when)
    - suspend [M65020](member_no) for [six weeks](pause_len)
    - can i stop my payments for [a month](pause_len)
    - pause it for [30 days](pause_len) starting [june 15](when)
    - hold my [premium](old_tier) plan
    - i'd like a [3 month](pause_len) freeze
    - temporarily stop my subscription
    - freeze my [basic](old_tier) membership [next week](when)
    - take [two weeks](pause_len) off my membership
    - start a pause [today](when)

- intent: fob_problem
  examples: |
    - my fob isn't working
    - i need a new key fob
    - the turnstile won't let me in
    - replace my entry tag
    - can't open the door with my pass
    - fob for [M37746](member_no) is broken
    - i've misplaced my gym fob
    - the gate rejected my tag [this morning](when)
    - the reader flashes red
    - my fob stopped scanning [yesterday](when)
    - order a replacement fob for [M52918](member_no)
    - locked out at the entrance

- synonym: basic
  examples: |
    - starter
    - entry level
    - bronze
    - no frills
    - gym only

- synonym: premium
  examples: |
    - all access
    - gold
    - unlimited
    - VIP
    - top tier

- synonym: off-peak
  examples: |
    - daytime
    - day pass plan
    - quiet hours
    - off peak

- synonym: duo
  examples: |
    - couples
    - two person
    - plus one
    - buddy

- regex: member_no
  examples: |
    - \bM\d{5}\b

- lookup: cls
  examples: |
    - yoga
    - spin
    - pilates
    - boxing
    - circuits
    - ab attack
    - aqua fit
    - barre
    - bootcamp
    - calisthenics
    - core and restore
    - dance cardio
    - forever active
    - glute lab
    - HIIT
    - iron hour
    - jump rope
    - kettlebells
    - legs bums and tums
    - mobility
    - muay thai
    - olympic lifting
    - power row
    - rebound
    - run club
    - step
    - sunrise stretch
    - tabata
    - tai chi
    - wake and shake
