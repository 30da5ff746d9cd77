// slurm.conf as it stands now.
#include "tools/fathomd/site.hpp"

#include "common/store/claim.hpp"
#include "common/text.hpp"
#include "tools/fathomd/service.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

namespace fathom::daemon {
namespace {

using namespace std::chrono_literals;

// Slurm looks for these two words anywhere in the value.
bool hides_jobs(const SlurmConf& conf) {
    const std::string hidden = lowercase(conf.value_of("PrivateData"));
    return hidden.find("job") != std::string::npos || hidden.find("all") != std::string::npos;
}

Site site_in(const SlurmConf& conf) {
    const ParsedSettings parsed = settings_in(conf);
    const auto of_store = std::ranges::find_if(parsed.problems, [](const std::string& problem) {
        return lowercase(problem).find("fathom_sto") != std::string::npos;
    });
    return {.settings = parsed.settings,
            .store_problem = of_store != parsed.problems.end() ? *of_store : "",
            .slurm_user = std::string(conf.value_of("SlurmUser", "root")),
            .is_controller = is_controller(conf),
            .has_database = conf.value_of("AccountingStorageType").ends_with("slurmdbd"),
            .private_jobs = hides_jobs(conf)};
}

std::size_t digest_of(const SlurmConf& conf) {
    std::size_t sum = 0;
    for (const ConfLine& line : conf.lines) {
        sum = sum * 31 + std::hash<std::string>()(line.text);
    }
    return sum;
}

class SiteWatch {
public:
    void start(const SlurmConf& conf) {
        site_ = site_in(conf);
        shown_ = std::make_shared<const Site>(site_);
        digest_ = digest_of(conf);
    }

    // Where slurm.conf hangs, so does only the thread that reads it.
    Site current() {
        const std::unique_lock lock(mutex_, std::try_to_lock);
        if (const auto time = std::chrono::steady_clock::now(); lock && time - read_at_ >= 900ms) {
            read_at_ = time;
            const Status read = refresh();
            const std::string message = read ? "" : read.error().message;
            if (std::exchange(complaint_, message) != message && !read) {
                log(message + "; the earlier settings hold");
            }
        }
        return *shown_.load();
    }

private:
    Status refresh() {
        return read_conf(slurm_conf_path()).map([&](const SlurmConf& conf) {
            const std::size_t digest = digest_of(conf);
            if (digest == digest_) {
                return;
            }
            // An editor may be halfway through writing it.
            std::this_thread::sleep_for(100ms);
            if (read_conf(conf.path).map(digest_of) == digest && !conf.lines.empty()) {
                digest_ = digest;
                apply(conf);
                shown_ = std::make_shared<const Site>(site_);
            }
        });
    }

    void apply(const SlurmConf& conf) {
        const Site next = site_in(conf);
        site_.private_jobs = next.private_jobs;
        site_.has_database = next.has_database;
        // A bad setting has its default, which must not send records elsewhere.
        if (const auto problems = settings_in(conf).problems; !problems.empty()) {
            log(problems.front() + "; the earlier settings hold");
        } else if (next.settings.spool != site_.settings.spool ||
                   next.settings.user != site_.settings.user ||
                   next.slurm_user != site_.slurm_user ||
                   next.is_controller != site_.is_controller) {
            log("fathom_spool, fathom_user, SlurmUser or SlurmctldHost has changed; the earlier "
                "settings hold until fathomd is restarted");
        } else {
            site_ = next;
        }
    }

    std::atomic<std::shared_ptr<const Site>> shown_;
    std::mutex mutex_; // guards the rest
    Site site_;
    std::size_t digest_ = 0;
    std::chrono::steady_clock::time_point read_at_;
    std::string complaint_;
};

SiteWatch& site_watch() {
    static SiteWatch watch;
    return watch;
}

} // namespace

void start_site(const SlurmConf& conf) {
    site_watch().start(conf);
}

Site current_site() {
    return site_watch().current();
}

} // namespace fathom::daemon
