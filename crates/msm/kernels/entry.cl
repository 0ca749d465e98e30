// An entry of the sorted list: a point's index in its table, with the top bit set to subtract it.
// NOTHING pads a bucket, and also marks a dropped base and a thread with no carry.

#define NEGATIVE 0x80000000u
#define NOTHING 0xffffffffu
