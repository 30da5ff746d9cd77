// Prometheus's text format. Every name gets fathom_ in front.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fathom::metrics {

// name="value". Several are joined by commas.
std::string label(std::string_view name, std::string_view value);

class Histogram {
public:
    // The bounds ascend, and must outlive it.
    explicit Histogram(std::span<const double> bounds)
        : bounds_(bounds), counts_(bounds.size() + 1) {}

    void observe(double value);

private:
    friend class Exposition;

    std::span<const double> bounds_;
    std::vector<std::size_t> counts_;
    double sum_ = 0;
};

// Keeps the samples of each metric together, as the format requires. Names must outlive it.
class Exposition {
public:
    // A counter if its name ends in _total, and otherwise a gauge.
    void add(std::string_view name, std::string_view help, double value,
             std::string_view labels = {});
    void add(std::string_view name, std::string_view help, const Histogram& histogram,
             std::string_view labels = {});

    void print() const;

private:
    std::string& family(std::string_view name, std::string_view help, std::string_view type);

    std::map<std::string_view, std::string> families_;
};

} // namespace fathom::metrics
