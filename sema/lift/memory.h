/* Lifts loads and stores, and the addresses that an object's relocations stand for. */
#ifndef NEONCHECK_SEMA_LIFT_MEMORY_H
#define NEONCHECK_SEMA_LIFT_MEMORY_H

#include "sema/lift/registers.h"

void access_lift(RegisterFile *file);
/* Lifts a call of an outline atomic as its LSE instruction. False if that is of a pair. */
bool outline_atomic_lift(RegisterFile *file, const Operands *atomic);
/* The instruction that holds an address's low bits stands for all of it. */
OpId relocated_value(RegisterFile *file);

#endif
