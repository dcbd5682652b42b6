version: "3.1"

nlu:
- intent: say_hello
  examples: |
    - hi there
    - hiya
    - hello hello
    - Hi, is this the courier?
    - hey folks
    - afternoon
    - evening all
    - good day
    - hello to you
    - heya
    - good morning to you
    - greetings

- intent: say_bye
  examples: |
    - bye then
    - ok goodbye
    - cheerio
    - that's me done
    - until next time
    - I'm off now
    - catch you later
    - ta-ra
    - enjoy your evening
    - all sorted, bye
    - see you around
    - closing the chat now

- intent: answer_yes
  examples: |
    - yes it is
    - yeah fine
    - aye
    - that works
    - please do
    - spot on
    - yes, book it
    - okay then
    - definitely
    - all correct
    - fine by me
    - yep, carry on

- intent: answer_no
  examples: |
    - no it isn't
    - no thanks
    - nah, leave it
    - that won't work
    - please don't
    - incorrect
    - no good
    - not this time
    - certainly not
    - I'll pass
    - nope, forget it
    - afraid not

- intent: say_thanks
  examples: |
    - thanks very much
    - ta
    - thank you kindly
    - lovely, thank you
    - cheers for that
    - you've been a big help
    - nice one
    - thanks for checking
    - I'm grateful
    - brilliant, thanks
    - thanks for sorting it
    - appreciate the help

- intent: inform
  examples: |
    - from [Leeds](from_town)
    - it's leaving [Bristol](from_town)
    - starting in [Dundee](from_town)
    - to [Cardiff](to_town)
    - it's going to [Leeds](to_town)
    - [Norwich](to_town)
    - [3 kg](weight)
    - roughly [500 grams](weight)
    - [Thursday](day)
    - let's say [9 May](day)
    - [express](service_level)
    - go with [second class](service_level)
    - [Pennywhistle News](pickup_point)
    - at [Osgood Pharmacy](pickup_point)
    - [PK48201937](tracking_no)
    - the label says [PK77310264](tracking_no)

- intent: track_parcel
  examples: |
    - where is my parcel
    - track a package
    - track [PK10458822](tracking_no)
    - Has [PK93027415](tracking_no) been delivered?
    - my delivery hasn't arrived
    - any update on my parcel from [Glasgow](from_town)
    - what's the status of the box I sent to [Exeter](to_town)
    - Is my package arriving [today](day)?
    - when will my [express](service_level) parcel get here
    - has my parcel reached [Tolliver Hardware](pickup_point) yet
    - is it out for delivery
    - I'm still waiting for [PK56611908](tracking_no)
    - find my shipment

- intent: book_collection
  examples: |
    - book a collection
    - I need a parcel picked up
    - Can a driver collect a box [tomorrow](day)?
    - collect a parcel in [Leeds](from_town) and take it to [Bristol](to_town)
    - I want to send a package to [Dundee](to_town)
    - arrange a pickup from [Norwich](from_town) on [Monday](day)
    - send a [4 kg](weight) box by [express](service_level)
    - ship something to [York](to_town) from [Cardiff](from_town)
    - come and get my parcel [this Friday](day)
    - book a [standard](service_level) collection for [12 June](day)
    - I have a [ten kilo](weight) crate ready for collection
    - order a courier
    - send this [overnight](service_level) to [Glasgow](to_town)

- intent: get_quote
  examples: |
    - how much does it cost to send a parcel
    - I'd like a quote
    - price for [2 kg](weight) to [York](to_town)
    - What do you charge from [Exeter](from_town) to [Glasgow](to_town)?
    - how much is [express](service_level)
    - quote me for a [750 g](weight) packet
    - cost of shipping to [Bristol](to_town) from [Dundee](from_town)
    - what are your rates
    - What would [economy](service_level) cost for [6 kilos](weight)?
    - postage to [Cardiff](to_town)
    - how expensive is [next day](service_level) out of [York](from_town)
    - give me a price for [same-day](service_level) delivery
    - estimate the shipping on a [15 lb](weight) box

- intent: change_delivery
  examples: |
    - I need to rearrange my delivery
    - deliver it on [Saturday](day)
    - redeliver [PK20984471](tracking_no) [tomorrow](day)
    - Can you leave my parcel at [Pennywhistle News](pickup_point)?
    - redirect [PK61730058](tracking_no) to [Osgood Pharmacy](pickup_point)
    - I missed the driver, please try again
    - change my delivery date
    - move the delivery to [the 18th](day)
    - divert my package to [Bramble Stores](pickup_point)
    - hold my parcel until [next week](day)
    - drop it at [Tolliver Hardware](pickup_point) on [Wednesday](day)
    - book a redelivery
    - I want it delivered somewhere else

- intent: report_damage
  examples: |
    - my parcel arrived damaged
    - the box was crushed
    - [PK39945120](tracking_no) came broken
    - I want to claim for a damaged item
    - The package you delivered [yesterday](day) was soaking wet
    - everything inside is smashed
    - report damage on [PK82206639](tracking_no)
    - the parcel I got from [Bramble Stores](pickup_point) was torn open
    - my [express](service_level) delivery turned up dented
    - Something got broken on the way to [Norwich](to_town)
    - the contents leaked
    - [Monday](day)'s parcel was ripped

- intent: talk_to_agent
  examples: |
    - let me talk to a person
    - human please
    - I want to speak to customer service
    - put me through to an agent
    - Is there a real person I can chat to?
    - get me a manager
    - connect me with support
    - can someone ring me
    - live agent
    - I need a member of staff
    - hand me over to an adviser
    - operator

- synonym: express
  examples: |
    - next day
    - overnight
    - priority
    - first class
    - fast track

- synonym: standard
  examples: |
    - regular
    - normal post
    - second class
    - ordinary

- synonym: economy
  examples: |
    - budget
    - no rush
    - slow post
    - super saver

- synonym: same-day
  examples: |
    - bike messenger
    - rush job
    - direct drive

- regex: tracking_no
  examples: |
    - \bPK\d{8}\b

- lookup: pickup_point
  examples: |
    - Pennywhistle News
    - Osgood Pharmacy
    - Tolliver Hardware
    - Bramble Stores
    - Abbotsway Garage
    - Bobbin and Thread
    - Cobbler's Nook
    - Daymart
    - Elmstead Lockers
    - Fig Tree Grocer
    - Gullwing Cycles
    - Hatchley Post Stop
    - Inkpot Stationers
    - Jessop Lane Launderette
    - Kwikbox
    - Larkin Minimart
    - Mossop's
    - Night Owl Off Licence
    - Old Forge Cafe
    - Puddle Lane Florist
    - Quayside Kiosk
    - Rudge Fuel
    - Stashpoint North
    - Two Magpies Deli
    - Underhill Dry Cleaners
    - Vendora
    - Wicker Gate Library
    - Yewbank Farm Shop
