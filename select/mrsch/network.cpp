#include "select/mrsch/network.hpp"

#include <Eigen/Core>

#include <bit>
#include <cmath>
#include <random>

namespace fathom::select::mrsch {
namespace {

template <int size>
using Vector = Eigen::Matrix<float, size, 1>;

// The inputs are structs and arrays that hold nothing but floats.
template <typename Floats>
constexpr int size_of = sizeof(Floats) / sizeof(float);

template <typename Floats>
Vector<size_of<Floats>> vector_of(const Floats& floats) {
    return Vector<size_of<Floats>>(
        std::bit_cast<std::array<float, size_of<Floats>>>(floats).data());
}

constexpr float leak = 0.1F;
constexpr float usual_error = 2;

template <int size>
Vector<size> activate(const Vector<size>& sums) {
    return sums.cwiseMax(leak * sums);
}

// Carries an error back through the activation that gave `outputs`.
template <int size>
Vector<size> deactivate(const Vector<size>& outputs, const Vector<size>& error) {
    return (outputs.array() > 0).select(error, leak * error);
}

// A fully connected layer: a place in the flat list of weights, with its biases last.
template <int inputs, int outputs>
struct Layer {
    using Matrix = Eigen::Matrix<float, outputs, inputs>;
    static constexpr std::size_t matrix_size = std::size_t{inputs} * outputs;

    std::size_t begin;

    [[nodiscard]] constexpr std::size_t end() const { return begin + matrix_size + outputs; }

    [[nodiscard]] Vector<outputs> apply(const float* weights, const Vector<inputs>& input) const {
        // Column by column the sums stay in registers, which beats Eigen's products at this size.
        const Eigen::Map<const Matrix> matrix(weights + begin);
        Vector<outputs> sums(weights + begin + matrix_size);
        for (int column = 0; column < inputs; ++column) {
            sums += matrix.col(column) * input[column];
        }
        return sums;
    }

    [[nodiscard]] Vector<inputs> transposed(const float* weights,
                                            const Vector<outputs>& output) const {
        return Eigen::Map<const Matrix>(weights + begin).transpose().lazyProduct(output);
    }

    void add_gradient(float* gradient, const Vector<inputs>& input,
                      const Vector<outputs>& error) const {
        Eigen::Map<Matrix>(gradient + begin) += error.lazyProduct(input.transpose());
        Eigen::Map<Vector<outputs>>(gradient + begin + matrix_size) += error;
    }

    // Adds the gradient, and returns the error of the input.
    Vector<inputs> back(const float* weights, float* gradient, const Vector<inputs>& input,
                        const Vector<outputs>& error) const {
        add_gradient(gradient, input, error);
        return transposed(weights, error);
    }

    void randomise(float* weights, std::mt19937_64& random) const {
        const float reach = std::sqrt(3.0F / inputs);
        std::uniform_real_distribution<float> draw(-reach, reach);
        std::generate_n(weights + begin, matrix_size, [&] { return draw(random); });
    }
};

constexpr int future_size = size_of<Future>;
constexpr int machine_code = 16;
constexpr int small_code = 8;
constexpr int joint_size = machine_code + 2 * small_code;
constexpr int job_code = 24;
constexpr int hidden_size = 24;

// The state module has a part for the machine, and one that every job of the window passes through.
constexpr Layer<size_of<MachineState>, machine_code> machine_module{0};
constexpr Layer<size_of<JobState>, job_code> job_module{machine_module.end()};
constexpr Layer<measurement_size, small_code> measurement_module{job_module.end()};
constexpr Layer<measurement_size, small_code> goal_module{measurement_module.end()};
constexpr Layer<joint_size, hidden_size> expectation_hidden{goal_module.end()};
constexpr Layer<hidden_size, future_size> expectation_output{expectation_hidden.end()};
// The action stream's hidden layer in two halves, since the first is the same for every job.
constexpr Layer<joint_size, hidden_size> action_from_joint{expectation_output.end()};
constexpr Layer<job_code, hidden_size> action_from_job{action_from_joint.end()};
constexpr Layer<hidden_size, future_size> action_output{action_from_job.end()};

struct Joint {
    Joint(const float* weights, const Situation& situation) {
        code << machine_module.apply(weights, vector_of(situation.machine)),
            measurement_module.apply(weights, vector_of(situation.measurement)),
            goal_module.apply(weights, vector_of(situation.goal));
        code = activate(code);
        to_action = action_from_joint.apply(weights, code);
    }

    Vector<joint_size> code;
    Vector<hidden_size> to_action;
};

struct Action {
    Action(const float* weights, const Joint& joint, const JobState& job)
        : code(activate(job_module.apply(weights, vector_of(job)))),
          hidden(activate<hidden_size>(joint.to_action + action_from_job.apply(weights, code))) {}

    Vector<job_code> code;
    Vector<hidden_size> hidden;
};

// A whole pass, with every value that the gradient needs.
struct Forward {
    Forward(const float* weights, const Situation& situation, std::span<const JobState> jobs)
        : joint(weights, situation),
          expecting(activate(expectation_hidden.apply(weights, joint.code))) {
        Vector<future_size> shift = expectation_output.apply(weights, expecting);
        for (const JobState& job : jobs) {
            actions.emplace_back(weights, joint, job);
            futures.push_back(action_output.apply(weights, actions.back().hidden));
            shift -= futures.back() / static_cast<float>(jobs.size());
        }
        for (Vector<future_size>& future : futures) {
            future += shift;
        }
    }

    Joint joint;
    Vector<hidden_size> expecting;
    std::vector<Action> actions;
    std::vector<Vector<future_size>> futures;
};

} // namespace

Future goal_over_time(const Measurement& goal) {
    constexpr std::array<float, offsets.size()> by_offset{0, 0, 0.5F, 1, 0.5F, 0.5F};
    Future worth{};
    for (std::size_t index = 0; index < worth.size(); ++index) {
        worth[index] = by_offset[index / measurement_size] * goal[index % measurement_size];
    }
    return worth;
}

std::size_t Network::weight_count() {
    return action_output.end();
}

Network::Network(std::uint64_t seed) : weights_(weight_count()) {
    std::mt19937_64 random(seed);
    const auto randomise = [&](auto... layers) {
        (layers.randomise(weights_.data(), random), ...);
    };
    randomise(machine_module, job_module, measurement_module, goal_module, expectation_hidden,
              action_from_joint, action_from_job);
}

std::vector<Future> Network::predict(const Situation& situation,
                                     std::span<const JobState> jobs) const {
    const Forward forward(weights_.data(), situation, jobs);
    std::vector<Future> futures(jobs.size());
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        std::copy_n(forward.futures[job].data(), future_size, futures[job].begin());
    }
    return futures;
}

// The expectation cannot change which job is best, and the goal folds into the last layer.
void Network::value(const Situation& situation, std::span<const JobState> jobs,
                    std::vector<float>& values) const {
    const float* weights = weights_.data();
    const Joint joint(weights, situation);
    const auto worth = action_output.transposed(weights, vector_of(goal_over_time(situation.goal)));
    values.clear();
    for (const JobState& job : jobs) {
        values.push_back(worth.dot(Action(weights, joint, job).hidden));
    }
}

float Network::add_gradient(const Example& example, std::span<float> gradient) const {
    const float* weights = weights_.data();
    float* sums = gradient.data();
    const Situation& situation = example.situation;
    Forward forward(weights, situation, example.jobs);
    const Vector<joint_size>& joint = forward.joint.code;

    std::vector<Vector<future_size>>& errors = forward.futures;
    Vector<future_size> total_error = Vector<future_size>::Zero();
    float loss = 0;
    for (std::size_t job = 0; job < errors.size(); ++job) {
        errors[job] -= vector_of(example.futures[job]);
        total_error += errors[job];
        loss += errors[job].squaredNorm() / 2;
    }

    // Huber's loss over the whole example, so that a rare flood of jobs does not drown the rest.
    const float knee =
        usual_error * usual_error / 2 * static_cast<float>(errors.size()) * future_size;
    const float damping = loss > knee ? std::sqrt(knee / loss) : 1;
    total_error *= damping;

    Vector<hidden_size> action_error = Vector<hidden_size>::Zero();
    for (std::size_t job = 0; job < errors.size(); ++job) {
        const Action& action = forward.actions[job];
        const Vector<future_size> centred =
            damping * errors[job] - total_error / static_cast<float>(errors.size());
        const auto hidden_error =
            deactivate(action.hidden, action_output.back(weights, sums, action.hidden, centred));
        const auto code_error =
            deactivate(action.code, action_from_job.back(weights, sums, action.code, hidden_error));
        job_module.add_gradient(sums, vector_of(example.jobs[job]), code_error);
        action_error += hidden_error;
    }

    const auto expecting_error = deactivate(
        forward.expecting, expectation_output.back(weights, sums, forward.expecting, total_error));
    const auto joint_error = deactivate<joint_size>(
        joint, expectation_hidden.back(weights, sums, joint, expecting_error) +
                   action_from_joint.back(weights, sums, joint, action_error));
    machine_module.add_gradient(sums, vector_of(situation.machine),
                                joint_error.head<machine_code>());
    measurement_module.add_gradient(sums, vector_of(situation.measurement),
                                    joint_error.segment<small_code>(machine_code));
    goal_module.add_gradient(sums, vector_of(situation.goal), joint_error.tail<small_code>());
    return loss > knee ? 2 * damping * loss - knee : loss;
}

} // namespace fathom::select::mrsch
