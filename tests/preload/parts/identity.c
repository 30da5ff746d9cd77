// The letters that pool.py replaces with an object's name.
#include "stage.h"

const char identity[] = "@@@@@@@@@@@@@@@";
