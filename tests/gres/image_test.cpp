// Images: their identity, their shell, and damage to them.
#include "gres/image.hpp"
#include "tests/gres/fixtures.hpp"
#include "tests/gres/images.hpp"
#include "tests/support/catch.hpp"

using namespace fathom;
using namespace fathom::vfpga;

TEST_CASE("an xclbin and an aocx tell their identity and shell, from memory or a file") {
    const std::string xclbin = test::make_xclbin(0xab, "xilinx_u250", "807A58");
    CHECK(to_hint(*parse_image(xclbin)) ==
          "id:abababababababababababababababab,shell:xilinx_u250,interface:807a58");
    const auto aocx = read_image(test::Scratch().write("a.aocx", test::make_aocx("1F2e", "pac")));
    CHECK(to_hint(image_from_hint(to_hint(*aocx))) == "id:1f2e,shell:pac");
}

TEST_CASE("interface ids decide whether an image fits, and names only where there are none") {
    const Board board{.shell = "xilinx_u250_shell_4.1", .interfaces = "aa+bb"};
    CHECK(check_fit({"1", "xilinx_u250_4_1_202210", "bb"}, board));
    CHECK_FALSE(check_fit({"1", board.shell, "cc"}, board));
    CHECK(check_fit({"1", "Xilinx:u250:shell:4_1"}, board));
    CHECK_FALSE(check_fit({"1", "xilinx_u50"}, board));
    CHECK(check_fit({"1", "xilinx_u50"}, Board()));
}

TEST_CASE("an image that is cut short anywhere, or is none, is refused") {
    for (const std::string& image : {test::make_xclbin(1, "s"), test::make_aocx("1f", "b")}) {
        for (std::size_t size = 0; size < image.size(); ++size) {
            REQUIRE_FALSE(parse_image(image.substr(0, size)));
        }
    }
    CHECK_THAT(parse_image(test::make_xclbin(0, "s")).error().message, test::contains("identity"));
    CHECK_THAT(read_image("/proc/self/exe").error().message, test::contains("but no aocx"));
    CHECK_THAT(read_image("/dev/zero").error().message, test::contains("is not a file"));
}

TEST_CASE("a damaged image or hint gives an error or short, plain names") {
    std::mt19937 random(2);
    const std::array seeds{test::make_xclbin(1, "shell", "aa"), test::make_aocx("1f", "board")};
    for (int round = 0; round < 6000; ++round) {
        if (const auto image = parse_image(test::mutated(seeds.at(round % 2), random))) {
            const Image hinted = image_from_hint(test::mutated(to_hint(*image), random));
            REQUIRE((image->id.size() <= longest_image_id && image->shell.size() <= 128));
            REQUIRE(hinted.id.find_first_not_of("0123456789abcdef") == std::string::npos);
        }
    }
}
