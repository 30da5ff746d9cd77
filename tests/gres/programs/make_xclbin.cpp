// make-xclbin NUMBER SHELL: prints an xclbin, with an identity of its own for each number.
#include "tests/gres/images.hpp"

#include <cstdio>
#include <cstdlib>

int main(int count, char** words) {
    if (count != 3) {
        return EXIT_FAILURE;
    }
    const std::string image =
        fathom::test::make_xclbin(std::strtol(words[1], nullptr, 10), words[2]);
    return std::fwrite(image.data(), image.size(), 1, stdout) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
