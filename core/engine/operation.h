#pragma once

#include "core/base/node_id.h"
#include "core/base/time.h"
#include "core/plan/request.h"

namespace kneepoint {

// A scenario's tree, flattened. Places are indexes into `CompiledPlan::operations`. Scripts, values, loops
// and blocks are indexes too.

namespace operation {

/// A request is a `Send`, perhaps a `Fetch` and scripts that check it, and a `Record`.
struct Send {
    std::size_t step = 0;
};
/// Fetches the page's embedded resources.
struct Fetch {};
/// Counts the request's outcome, and goes back to `send` if it is to be tried again.
struct Record {
    std::size_t send = 0;
};

/// A WebSocket is perhaps a `TakeSocket`, the request that opens it, a `JumpUnlessOpen`, its steps and a
/// `CloseSocket`. With a socket that was kept open, the VU goes on at `Operation::after`.
struct TakeSocket {
    std::size_t step = 0;
    /// Counts the visits, and the next block those that open a socket.
    std::size_t block = 0;
};
struct JumpUnlessOpen {
    std::size_t step = 0;
};
/// Jumps past a `once` step within a socket that is kept open. It and the one before go to
/// `Operation::after`.
struct JumpIfReused {};
struct CloseSocket {};

struct Pause {
    Think length;
    std::optional<std::size_t> script;
    std::optional<std::size_t> block;
};
struct Pace {
    Nanos period{};
    std::size_t clock = 0;
    bool is_shared = false;
    std::optional<std::size_t> block;
};

struct Run {
    std::size_t script = 0;
    /// Receives an expression's value.
    std::optional<std::size_t> value;
    /// It stands between a request and its `Record`, so its failure is the request's.
    bool is_check = false;
};
struct NextRow {
    std::size_t data = 0;
};

struct Stop {
    bool ends_run = false;
};

struct Jump {
    std::size_t to = 0;
};
/// Jumps past a `once` step.
struct JumpIfReturning {
    std::size_t to = 0;
};
struct JumpUnless {
    std::size_t script = 0;
    std::size_t to = 0;
};
struct JumpByChance {
    /// For each place, the sum of the weights up to it.
    std::vector<double> weights;
    std::vector<std::size_t> places;
};
/// The start of a branch.
struct Enter {
    std::optional<std::size_t> block;
};

/// Sets the number of rounds: from `times`, from a script, or from a list's length.
struct BeginLoop {
    enum class Kind { Times, List, Shuffled };

    std::size_t loop = 0;
    Kind kind = Kind::Times;
    int times = 0;
    std::optional<std::size_t> script;
    /// A list that needs no script.
    std::optional<std::size_t> value;
    /// Counts the rounds, where they are known beforehand. Otherwise `Round::block` does.
    std::optional<std::size_t> block;
};
/// Begins the loop's next round, or leaves it for `Operation::after`.
struct Round {
    std::size_t loop = 0;
    std::optional<std::size_t> block;
    /// Receives a list's item.
    std::optional<std::size_t> value;
    /// With a condition, using up the rounds is a failure.
    std::optional<std::size_t> condition;
    bool tests_first = false;
    Nanos every{};
    /// Of a shuffle: where each of its steps is.
    std::vector<std::size_t> places;
};

struct BeginBlock {
    std::size_t block = 0;
    /// Its time includes its pauses. Only the analysis reads such a block.
    bool counts_pauses = false;
    /// A longer latency fails it.
    std::optional<double> max_ms;
};
struct EndBlock {};

/// Starts a strand at each place. Once all have come to their `End`, the VU goes on at `Operation::after`.
struct Fork {
    std::vector<std::size_t> places;
};
struct End {};

} // namespace operation

struct Operation {
    std::variant<operation::Send, operation::Fetch, operation::Record, operation::TakeSocket,
                 operation::JumpUnlessOpen, operation::JumpIfReused, operation::CloseSocket, operation::Pause,
                 operation::Pace, operation::Run, operation::NextRow, operation::Stop, operation::Jump,
                 operation::JumpIfReturning, operation::JumpUnless, operation::JumpByChance, operation::Enter,
                 operation::BeginLoop, operation::Round, operation::BeginBlock, operation::EndBlock,
                 operation::Fork, operation::End>
        what;
    NodeId node = NodeId::None;
    /// After a failure here, the VU goes on at `after`.
    bool continues = false;
    std::size_t after = 0;
    /// It sends, or may look at the clock, so the pauses before it must be over.
    bool takes_place_in_time = false;
};

} // namespace kneepoint
