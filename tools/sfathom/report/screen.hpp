// One job on one screen.
#pragma once

#include "tools/sfathom/report/story.hpp"

namespace fathom::report {

struct Screen {
    std::size_t columns = 80;
    std::size_t lines = 40;
    bool has_colour = false;

    // That of the standard output, or the plain one above if that is no terminal.
    static Screen of_output();
};

// Says less, and draws the heat map smaller, until the story fits.
std::string draw_story(const Story& story, const Screen& screen);

} // namespace fathom::report
