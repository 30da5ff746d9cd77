// Opens a module privately, so that its libraries stay out of the global scope, and runs it.
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char** arguments) {
    void* module = count == 2 ? dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (module == NULL) {
        fprintf(stderr, "%s\n", count == 2 ? dlerror() : "name one module");
        return 2;
    }
    ((void (*)(void))dlsym(module, "run"))();
    return 0;
}
