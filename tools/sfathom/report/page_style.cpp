// The page's style sheet, for light and dark screens.
#include "tools/sfathom/report/page.hpp"

namespace fathom::report {

const std::string_view page_style = R"css(
:root {
  color-scheme: light dark;
  --ground: #f5f6f8; --card: #fff; --ink: #1b2330; --faint: #5d6878; --rule: #dde1e7;
  --good: #1a7f4b; --bad: #b3261e; --mark: #1a5fd0;
  --heat: #e3edf3, #fbd67a, #f08a3c, #c62f2f, #62102f;
}
@media (prefers-color-scheme: dark) {
  :root {
    --ground: #12161c; --card: #1b212a; --ink: #e6eaf0; --faint: #9aa5b5; --rule: #303947;
    --good: #55c98c; --bad: #ff8a80; --mark: #7db3ff;
    --heat: #27364a, #7a3a5e, #d1493f, #f59a3b, #fdeaa0;
  }
}
body { margin: 0; background: var(--ground); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1100px; margin: auto; padding: 28px 20px; overflow-wrap: anywhere; }
header { display: flex; flex-wrap: wrap; gap: 4px 16px; align-items: baseline; }
header span { color: var(--bad); font-weight: 600; }
header [data-state=COMPLETED] { color: var(--good); }
header :is([data-state=RUNNING], [data-state=PENDING]) { color: var(--mark); }
h1 { margin: 0; font-size: 26px; white-space: pre-wrap; }
h2 { display: inline; margin: 0 8px 0 0; font-size: 17px; }
h3 { margin: 22px 0 4px; font-size: 15px; }
small, .note, dt, th, .tiles, .legend { color: var(--faint); font-weight: 400; }
section, details, .tiles li {
  padding: 14px 20px; background: var(--card); border: 1px solid var(--rule); border-radius: 8px;
}
section, details { margin-top: 14px; }
summary { cursor: pointer; }
.note { margin: 2px 0 0; }
.tiles { display: flex; flex-wrap: wrap; gap: 14px; margin: 18px 0 0; padding: 0; list-style: none; }
.tiles li { flex: 1 1 auto; font-size: 13px; }
.tiles b { display: block; color: var(--ink); font-size: 22px; font-weight: 600; }
dl { display: grid; grid-template-columns: 72px 1fr; gap: 6px 12px; margin: 0; }
dd, dd p { margin: 0; }
dd p + p { margin-top: 4px; }
.controls { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin-top: 14px; }
.controls small { margin-left: auto; }
.legend { font-size: 13px; }
.legend i {
  display: inline-block; width: 140px; height: 10px; border-radius: 2px;
  background: linear-gradient(to right, var(--heat));
}
button {
  min-width: 32px; padding: 3px 10px; background: var(--ground); color: inherit; font: inherit;
  font-size: 13px; border: 1px solid var(--rule); border-radius: 5px; cursor: pointer;
}
figure { margin: 12px 0 0; }
figcaption { display: flex; gap: 10px; align-items: baseline; white-space: nowrap; overflow: hidden; }
figcaption b::first-letter { text-transform: uppercase; }
output { margin-left: auto; font-size: 13px; }
canvas { display: block; width: 100%; cursor: crosshair; touch-action: pan-y; }
.wide { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 16px 6px 0; text-align: left; vertical-align: top; white-space: nowrap; }
tr + tr td { border-top: 1px solid var(--rule); }
td.prose { min-width: 260px; width: 100%; white-space: normal; }
.regions tr[tabindex] { cursor: zoom-in; }
.regions tr[tabindex]:hover { background: var(--ground); }
.nodes tr td { padding-block: 2px; border: 0; }
.nodes td:last-child { width: 100%; vertical-align: middle; }
.nodes i { display: block; height: 10px; background: #f08a3c; border-radius: 2px; }
)css";

} // namespace fathom::report
