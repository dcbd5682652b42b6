version: "3.1"

nlu:
- intent: Greeting
  examples: |
    - Hello, clinic
    - Hi, good morning
    - Hey, hello
    - Good afternoon to you
    - Hi again
    - Hello, is this reception?
    - Well hello
    - Hi everyone
    - Hey, how are you?
    - Morning, all
    - Hello, good evening
    - Oh hi

- intent: SignOff
  examples: |
    - Goodbye now
    - Okay, bye
    - That's everything for today
    - Have a good one
    - So long
    - I'll let you go
    - Signing off
    - Talk later
    - Night night
    - Farewell
    - We're finished here
    - Bye, stay well

- intent: Agree
  examples: |
    - Yes, I do
    - Yes, that's fine
    - Sure thing
    - Right
    - That is correct
    - Okay, good
    - Absolutely
    - Uh-huh
    - I'll take it
    - Yeah, that suits me
    - Confirmed
    - By all means

- intent: Decline
  examples: |
    - No, I don't
    - No, thank you
    - That doesn't suit me
    - Not at all
    - That's not correct
    - I can't do that
    - Nope, sorry
    - Negative
    - Better not
    - No, never mind
    - Not for me
    - Definitely not

- intent: Gratitude
  examples: |
    - Thank you very much
    - Thanks so much
    - That's very kind
    - Thanks a million
    - Wonderful, thank you
    - I really appreciate that
    - You've been so helpful
    - Thanks again
    - Much obliged
    - Perfect, thanks
    - Bless you for that
    - Thank you for your time

- intent: inform
  examples: |
    - It's currently on [Monday](bookedDate)
    - The one I have on [May 6](bookedDate)
    - I'm down for [Friday](bookedDate)
    - I'd like [Friday](wantedDate)
    - [Next Wednesday](wantedDate) would be best
    - [July 20](wantedDate)
    - [9:30](timeOfDay)
    - Around [2 pm](timeOfDay)
    - [Dr. Okonde](doctorName)
    - With [Dr. Vasko](doctorName)
    - [Metformin](medication)
    - I take [lisinopril](medication)
    - [RX-4471-B](rxNumber)
    - The bottle has [RX-9028-K](rxNumber) on it
    - The [blood test](testType)
    - It was an [x-ray](testType)

- intent: BookAppointment
  examples: |
    - I need an appointment
    - Can I see a doctor [today](wantedDate)?
    - Book me in with [Dr. Okonde](doctorName)
    - I'd like to come in on [Tuesday](wantedDate) at [10 am](timeOfDay)
    - Schedule a visit with [Dr. Pellam](doctorName) for [March 14](wantedDate)
    - Do you have any openings [next week](wantedDate)?
    - I need to book a [blood test](testType)
    - Make an appointment for [3:15](timeOfDay)
    - Is [Dr. Vasko](doctorName) free [tomorrow](wantedDate)?
    - Set up an [ECG](testType) for [Thursday](wantedDate)
    - I want to get a checkup
    - Get me a slot in the [morning](timeOfDay)
    - I have to come in for an [ultrasound](testType)

- intent: MoveAppointment
  examples: |
    - I need to reschedule
    - Can I change my appointment?
    - Move my appointment from [Monday](bookedDate) to [Thursday](wantedDate)
    - Reschedule my [Friday](bookedDate) visit
    - Could we switch it to [April 9](wantedDate)?
    - Push [tomorrow](bookedDate)'s appointment to [next Tuesday](wantedDate)
    - Change my visit with [Dr. Pellam](doctorName) to [4 pm](timeOfDay)
    - Rebook me for [Wednesday](wantedDate) from [the 11th](bookedDate)
    - Postpone my [x-ray](testType)
    - Bring my [June 2](bookedDate) appointment forward to [May 28](wantedDate)
    - I'd like a different time for my visit
    - Shift my [scan](testType) to [Monday](wantedDate) at [noon](timeOfDay)
    - Move my booking with [Dr. Achterberg](doctorName)

- intent: CancelAppointment
  examples: |
    - Cancel my appointment
    - I won't be coming in
    - Please cancel [Thursday](bookedDate)
    - Call off my visit with [Dr. Vasko](doctorName)
    - I no longer need my appointment on [August 5](bookedDate)
    - Cancel the [11:00](timeOfDay) appointment
    - Take me off the schedule for [tomorrow](bookedDate)
    - I want to cancel my [urine test](testType)
    - Delete my booking
    - Cancel [Dr. Okonde](doctorName) on [Tuesday](bookedDate) at [8:45](timeOfDay)
    - You can give my slot to someone else
    - Drop my [next Monday](bookedDate) visit

- intent: RefillPrescription
  examples: |
    - I need a refill
    - Refill my [metformin](medication)
    - Can you renew prescription [RX-3310-A](rxNumber)?
    - I'm running out of [atorvastatin](medication)
    - Order more [sertraline](medication) for [Friday](wantedDate)
    - Repeat prescription please
    - Ask [Dr. Pellam](doctorName) to renew my [lisinopril](medication)
    - Refill [RX-7752-M](rxNumber)
    - My pills are almost gone
    - I need another [albuterol](medication) inhaler
    - Have [RX-1896-D](rxNumber) ready by [tomorrow](wantedDate)
    - Renew the medication [Dr. Achterberg](doctorName) prescribed
    - Send a new [metformin](medication) script to my pharmacy

- intent: GetTestResults
  examples: |
    - Are my results in?
    - I'd like my [blood test](testType) results
    - What did the [x-ray](testType) show?
    - Has the lab sent anything back?
    - Results of my [urine test](testType) from [last Monday](bookedDate)
    - Did [Dr. Okonde](doctorName) get my results?
    - Show my [ECG](testType) report
    - Is my [bloodwork](testType) back yet?
    - I'm calling about my test results
    - Any news on the [ultrasound](testType) I had on [January 8](bookedDate)?
    - Read me the findings
    - Check whether the tests [Dr. Vasko](doctorName) ordered are done

- intent: RequestSickNote
  examples: |
    - I need a sick note
    - Can I get a doctor's note for work?
    - My employer wants a medical certificate
    - Write me a note for school
    - I need to be signed off
    - Request a fit note
    - Could [Dr. Pellam](doctorName) write me an absence letter?
    - I need proof that I was ill
    - Extend my sick note
    - Paperwork for medical leave
    - A letter saying I can't work
    - Get me a work excuse from [Dr. Achterberg](doctorName)

- synonym: blood test
  examples: |
    - bloodwork
    - bloods
    - blood draw
    - blood panel
    - CBC

- synonym: urine test
  examples: |
    - urinalysis
    - urine sample
    - pee test
    - water sample

- synonym: ECG
  examples: |
    - EKG
    - electrocardiogram
    - heart tracing

- synonym: ultrasound
  examples: |
    - scan
    - sonogram
    - sono

- synonym: x-ray
  examples: |
    - radiograph
    - chest film

- regex: rxNumber
  examples: |
    - \bRX-\d{4}-[A-Z]\b

- lookup: medication
  examples: |
    - metformin
    - lisinopril
    - atorvastatin
    - sertraline
    - albuterol
    - allopurinol
    - amlodipine
    - apixaban
    - bisoprolol
    - budesonide
    - cetirizine
    - citalopram
    - ferrous sulfate
    - folic acid
    - furosemide
    - gabapentin
    - hydrocortisone cream
    - insulin glargine
    - isosorbide mononitrate
    - levothyroxine
    - losartan
    - montelukast
    - naproxen
    - omeprazole
    - prednisone
    - sumatriptan
    - tamsulosin
    - valproic acid
    - vitamin D
    - warfarin
