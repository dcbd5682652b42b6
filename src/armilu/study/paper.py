"""The figures of Abrougui, Damnati, Heinecke and Béchet (ICASSP 2023), in percent, on MultiWOZ 2.3's test split."""

#: Intent F1, (slot, value) F1, intent(slot, value) F1 and turn accuracy.
SCORES = {
    "BERTNLU, rerun": (95.5, 94.6, 94.1, 86.6),
    "BIO mBERT": (96.1, 94.6, 93.9, 86.3),
    "BIO mT5 encoder": (95.2, 94.0, 93.1, 84.7),
    "ARMILU mT5": (96.2, 94.7, 94.1, 87.5),
}
#: The turns in each partition, in the order of `PARTITIONS`, and turn accuracy in and out of each.
SIZES = (470, 574, 1499, 3417)
PARTITIONED = {
    "BIO mBERT": ((62.3, 88.2), (55.7, 91.4), (76.3, 89.1), (80.0, 92.1)),
    "BIO mT5 encoder": ((56.0, 86.6), (48.4, 90.6), (71.8, 88.0), (77.9, 90.7)),
    "ARMILU mT5": ((68.3, 89.0), (59.4, 91.9), (78.9, 89.9), (81.7, 93.2)),
}
