// Parameter and argument lists by their length. Each argument points to an int, as Fortran's do.
#pragma once

#define LIST_0(item, none) none
#define LIST_1(item, none) item(0)
#define LIST_2(item, none) LIST_1(item, none), item(1)
#define LIST_3(item, none) LIST_2(item, none), item(2)
#define LIST_4(item, none) LIST_3(item, none), item(3)
#define LIST_5(item, none) LIST_4(item, none), item(4)
#define LIST_6(item, none) LIST_5(item, none), item(5)
#define LIST_7(item, none) LIST_6(item, none), item(6)
#define LIST_8(item, none) LIST_7(item, none), item(7)
#define LIST_9(item, none) LIST_8(item, none), item(8)
#define LIST_10(item, none) LIST_9(item, none), item(9)
#define LIST_11(item, none) LIST_10(item, none), item(10)
#define LIST_12(item, none) LIST_11(item, none), item(11)
#define LIST_13(item, none) LIST_12(item, none), item(12)

#define PARAMETER(index) int word##index
#define PASSED_ON(index) word##index
#define OPERAND(index) (int)(long)&STAGE->operands[index]

#define PARAMETERS(count) LIST_##count(PARAMETER, void)
#define ARGUMENTS(count) LIST_##count(PASSED_ON, )
#define OPERANDS(count) LIST_##count(OPERAND, )

// calls.py gives a family's list, of X(name, count of arguments, what it returns).
#ifndef CALLS
#define CALLS(X) X(MPI_Barrier, 1, digest)
#endif
