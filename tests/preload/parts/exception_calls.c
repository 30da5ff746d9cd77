// The verbs for exceptions.cpp.
#include "actor.h"

long throw_number(void);
long perform_and_catch(const Step* block);

VERB(throw) {
    return throw_number();
}

// try ( STEPS THAT THROW )
VERB(try) {
    return perform_and_catch(step->block[0]);
}
