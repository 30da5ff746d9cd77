// Whole files, and the output of other programs.
#include "common/files.hpp"
#include "common/process.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

using namespace fathom;

TEST_CASE("a file is read up to the limit and refused past it") {
    const test::Scratch folder;
    const Path file = folder.write("file", std::string(5000, 'x'));
    CHECK(read_file(file, 5000).value().size() == 5000);
    CHECK_FALSE(read_file(file, 4999));
    CHECK_FALSE(read_file("/dev/zero", 1 << 20));
    CHECK(read_file(folder.path() / "absent", 1).error().code == ENOENT);
}

TEST_CASE("a replacement that fails leaves nothing behind") {
    const test::Scratch folder;
    folder.write("occupied/file", "");
    CHECK_FALSE(replace_file(folder.path() / "occupied", "bytes", 0644));
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a program's arguments pass through no shell") {
    CHECK(output_of({"printf", "%s", "$HOME; `id`"}).value() == "$HOME; `id`");
}

TEST_CASE("a program that fails or is missing gives its reason") {
    CHECK_THAT(output_of({"sh", "-c", "echo why >&2; exit 1"}).error().message,
               test::contains("why"));
    CHECK(output_of({"no-such-program"}).error().code == ENOENT);
}
