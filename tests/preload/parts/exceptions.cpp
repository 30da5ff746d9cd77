// Verbs that throw and catch.
extern "C" {
struct Step;
[[gnu::visibility("hidden")]] long perform(const Step* block);

[[gnu::visibility("hidden")]] long throw_number() {
    throw 17;
}

[[gnu::visibility("hidden")]] long perform_and_catch(const Step* block) {
    try {
        return perform(block);
    } catch (int thrown) {
        return thrown;
    }
}
}
