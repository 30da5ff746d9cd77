// The main program. After an exec, its argument is the step whose block it performs.
#include "actor.h"

int main(int count, char** words) {
    STAGE->program = words[0];
    const Step* block =
        count > 1 ? STAGE->steps[number(words[1])].block[0] : cue_named("main", identity);
    return (int)(perform(block) % 100);
}
