#include "core/engine/flow_compiler.h"

#include "core/engine/value_layout.h"
#include "core/plan/given_names.h"
#include "core/plan/masking.h"
#include "core/plan/mean_vu.h"
#include "core/plan/plan_load.h"
#include "core/plan/plan_texts.h"
#include "core/plan/script_syntax.h"
#include "core/plan/tree_edits.h"
#include "core/script/script_engine.h"

#include <numeric>
#include <set>
#include <span>

namespace kneepoint {
namespace {

namespace op = operation;

/// What the flows of one plan share while they are compiled.
struct Compilation {
    const Plan& plan;
    StepCompiler& steps;
    CompiledPlan& compiled;
    ValueLayout& layout;
    std::vector<Block> blocks = blocks_of(plan);
    QHash<QString, std::size_t> pace_clocks;
    /// For each script, its step and its key there.
    std::vector<std::pair<NodeId, QString>> script_places;
};

/// Flattens one scenario, or the set-up. It stops at the first fault.
class FlowCompiler {
public:
    FlowCompiler(Compilation& all, const Node& root, std::size_t first_step, Scope scope)
        : all_(all), plan_(all.plan), compiled_(all.compiled), root_(root), scope_(std::move(scope)),
          flow_{.start = compiled_.operations.size(), .first_step = first_step}, next_step_(first_step),
          node_(&root) {
        scope_.add_expression = [this](const QString& source) { return add_script(source, "url"); };
    }

    Result<Flow> compile() {
        continues_ = root_.continues.value_or(false);
        add_children(root_);
        add(op::End());
        if (fault_) {
            return tl::unexpected(*fault_);
        }
        choose_what_to_keep();
        if (compiled_.logs_in_each_row) {
            dealt_data_.insert(0);
        }
        flow_.keeps_sessions =
            flow_.keeps_sessions || flow_.past_once || !names_given_within(root_).isEmpty();
        flow_.dealt_data.assign(dealt_data_.begin(), dealt_data_.end());
        return flow_;
    }

private:
    using Steps = std::set<std::size_t>;

    void choose_what_to_keep() {
        // Headers are kept for their cookies, but only where another request may follow.
        const Scenario* scenario = root_.as<Scenario>();
        const bool ends_with_request = scenario != nullptr && !scenario->loops && !scenario->keeps_cookies &&
                                       !flow_.past_once && enabled_children(root_).back()->is_request();
        for (std::size_t i = flow_.first_step; i < next_step_; ++i) {
            CompiledStep& step = compiled_.steps[i];
            const bool is_last =
                ends_with_request && i + 1 == next_step_ && !step.follows_redirects && step.retry.times == 0;
            step.keep = read_steps_.contains(i) ? Response::Keep::All
                        : is_last               ? step.keep
                                                : std::max(step.keep, Response::Keep::Headers);
        }
    }

    std::size_t here() const { return compiled_.operations.size(); }

    template <typename What>
    std::size_t add(What what, bool takes_place_in_time = false) {
        compiled_.operations.push_back(
            {std::move(what), node_->id, continues_, here() + 1, takes_place_in_time});
        return here() - 1;
    }

    template <typename What>
    What& at(std::size_t place) {
        return std::get<What>(compiled_.operations[place].what);
    }

    void ends_here(std::size_t place) { compiled_.operations[place].after = here(); }

    void refuse(const Error& error, const QString& key) {
        fault_ = fault_ ? fault_ : error.field.contains('.') ? error : error_at(plan_, node_->id, key, error);
    }

    /// Nothing in the set-up, which has no figures.
    std::optional<std::size_t> block_of(const Node& node, bool is_round = false) const {
        const std::size_t index = std::ranges::find(all_.blocks, &node, &Block::node) - all_.blocks.begin();
        return index < all_.blocks.size() ? std::optional(index + (is_round ? 1 : 0)) : std::nullopt;
    }

    /// Notes that the step at hand uses a value, which may be a data column.
    void use(std::size_t value) {
        if (const auto data = all_.layout.data_dealing(value); !data) {
            refuse(data.error(), {});
        } else if (*data) {
            (plan_.data[**data].per == DataSource::Per::Use ? rows_for_step_ : dealt_data_).insert(**data);
        }
    }

    void take_rows_for_step() {
        for (const std::size_t data : std::exchange(rows_for_step_, {})) {
            add(op::NextRow{data}, true);
            flow_.keeps_sessions = true;
        }
    }

    Result<std::size_t> add_script(const QString& source, const QString& key) {
        return compile_script(source, key == "script", label_of(*node_).simplified().left(80), scope_)
            .map([&](const CompiledScript& script) {
                for (const auto* inputs : {&script.vars, &script.parameters}) {
                    for (const CompiledScript::Input& input : *inputs) {
                        if (const auto* value = std::get_if<std::size_t>(&input.source)) {
                            use(*value);
                        }
                    }
                }
                for (const std::size_t step : script.reads_response ? last_steps_ : Steps()) {
                    read_steps_.insert(step);
                }
                flow_.keeps_sessions = flow_.keeps_sessions || script.uses_any_var;
                compiled_.scripts.push_back(script);
                all_.script_places.emplace_back(node_->id, key);
                return compiled_.scripts.size() - 1;
            });
    }

    std::size_t script_for(const QString& source, const QString& key) {
        const auto script = add_script(source, key);
        if (!script) {
            refuse(script.error(), key);
        }
        take_rows_for_step();
        return script.value_or(0);
    }

    std::optional<std::size_t> script_if_set(const QString& source, const QString& key) {
        return source.isEmpty() ? std::nullopt : std::optional(script_for(source, key));
    }

    void give(const QStringList& names) { scope_.given.unite({names.begin(), names.end()}); }

    /// Calls `add_it` with the node as the step at hand.
    void within(const Node& node, const std::function<void()>& add_it) {
        const Node* outer = std::exchange(node_, &node);
        const bool outer_continues = std::exchange(continues_, node.continues.value_or(continues_));
        add_it();
        node_ = outer;
        continues_ = outer_continues;
    }

    /// `checks` are the scripts that follow a request directly.
    void add_node(const Node& node, std::span<const Node* const> checks = {}) {
        within(node, [&] {
            const Steps before = last_steps_;
            const bool is_on_opening = node.once && socket() != nullptr && socket()->keeps_open;
            const std::size_t skip = is_on_opening ? add(op::JumpIfReused())
                                     : node.once   ? add(op::JumpIfReturning())
                                                   : 0;
            checks_ = checks;
            std::visit([&](const auto& content) { add_step(content); }, node.content);
            if (is_on_opening) {
                ends_here(skip);
                keep_with_socket(names_given_within(node));
            } else if (node.once) {
                flow_.past_once = at<op::JumpIfReturning>(skip).to = here();
            }
            if (node.once) {
                last_steps_.insert(before.begin(), before.end());
            }
        });
    }

    static std::vector<const Node*> enabled_children(const Node& parent) {
        std::vector<const Node*> children;
        for (const Node& child : parent.children) {
            if (child.enabled) {
                children.push_back(&child);
            }
        }
        return children;
    }

    void add_children(const Node& parent) {
        const std::vector<const Node*> children = enabled_children(parent);
        for (auto child = children.begin(); child != children.end() && !fault_;) {
            const Node& node = **child++;
            const auto next = std::ranges::find_if_not(child, children.end(), [&](const Node* each) {
                return node.is_request() && !holds_steps(node) && each->once == node.once &&
                       (each->as<Script>() != nullptr || each->as<SetValues>() != nullptr);
            });
            add_node(node, {child, next});
            child = next;
        }
    }

    void add_step(const Request& request) {
        if (request.protocol == Protocol::WebSocket) {
            add_socket(request);
        } else if (request.protocol == Protocol::Message) {
            socket()->keeps_inbox = socket()->keeps_inbox || !request.message.sends;
            add_request(request);
        } else {
            add_request(all_.layout.with_shared_headers(request, root_, scope_));
        }
        if (request.think != Think() && &root_ != &plan_.setup) {
            add(op::Pause{request.think});
        }
    }

    /// The one around the step at hand, or null.
    CompiledSocket* socket() { return socket_step_ ? &*compiled_.steps[*socket_step_].socket : nullptr; }

    void keep_with_socket(const QStringList& names) {
        for (const QString& name : names) {
            socket()->kept_values.push_back(scope_.varying.at(name));
        }
    }

    void add_socket(Request request) {
        const std::size_t step = next_step_;
        const std::optional<std::size_t> block = block_of(*node_);
        request.socket.keeps_open = block.has_value();
        flow_.opens_sockets = true;
        const std::size_t take = block ? add(op::TakeSocket{step, *block}, true) : 0;
        add_request(all_.layout.with_shared_headers(request, root_, scope_));
        if (fault_) {
            return;
        }
        const std::size_t test = add(op::JumpUnlessOpen{step});
        const auto outer = std::exchange(socket_step_, step);
        if (block) {
            ends_here(take);
            keep_with_socket(names_given_by(*node_));
        }
        add_children(*node_);
        add(op::CloseSocket(), true);
        ends_here(test);
        socket_step_ = outer;
    }

    void add_request(const Request& request) {
        for (const Placeholder& placeholder : placeholders_in(request)) {
            if (scope_.varying.contains(placeholder.name)) {
                use(scope_.varying.at(placeholder.name));
            }
        }
        auto step = all_.steps.compile(node_->id, request, previous_url_, continues_, scope_);
        if (!step) {
            refuse(step.error(), step.error().field.isEmpty() ? "url" : step.error().field);
            return;
        }
        if (step->socket_message) {
            step->endpoint = compiled_.steps[*socket_step_].endpoint;
        } else {
            previous_url_ = step->request.url();
        }
        compiled_.steps[next_step_] = std::move(*step);
        last_steps_ = {next_step_};
        take_rows_for_step();
        const std::size_t send = add(op::Send{next_step_++}, true);
        if (request.resources) {
            add(op::Fetch());
        }
        for (const Node* check : std::exchange(checks_, {})) {
            within(*check, [&] { add_scripts(true); });
        }
        add(op::Record{send});
        ends_here(send);
    }

    void add_scripts(bool are_checks) {
        if (const auto* script = node_->as<Script>()) {
            add(op::Run{script_for(script->source, "script"), {}, are_checks}, true);
            // A variable that is only read can still give a URL's host.
            const ScriptNames names = names_in_script(script->source);
            give(names.assigned);
            std::ranges::for_each(names.vars, [&](const QString& name) {
                give(scope_.fixed.contains(name) ? QStringList() : QStringList(name));
            });
            return;
        }
        for (const auto& [name, expression] : node_->as<SetValues>()->values) {
            add(op::Run{script_for(expression, "set"), scope_.varying.at(name), are_checks}, true);
            give({name});
        }
    }

    void add_step(const Script& /*script*/) { add_scripts(false); }
    void add_step(const SetValues& /*set*/) { add_scripts(false); }

    void add_step(const Pause& pause) {
        const auto script = script_if_set(pause.expression, "pause_s");
        add(op::Pause{pause.length, script, block_of(*node_)}, script.has_value());
    }

    void add_step(const Pace& pace) {
        const QString name =
            pace.clock.isEmpty() ? QString::number(static_cast<int>(node_->id)) : ':' + pace.clock;
        if (!all_.pace_clocks.contains(name)) {
            all_.pace_clocks.insert(name, compiled_.pace_clocks++);
            compiled_.shared->next_turns.emplace_back(Nanos::min());
        }
        // The set-up has a clock of its own, by which the load's turns cannot be told.
        if (&root_ != &plan_.setup) {
            add(op::Pace{from_seconds(pace.period_s * (pace.is_shared ? compiled_.machines : 1)),
                         all_.pace_clocks[name], pace.is_shared, block_of(*node_)});
        }
        flow_.keeps_sessions = true;
    }

    void add_step(const NextRow& next) {
        rows_for_step_.insert(std::ranges::find(plan_.data, next.data, name_of) - plan_.data.begin());
        take_rows_for_step();
    }

    void add_step(const Stop& stop) { add(op::Stop{stop.ends_run}, true); }

    /// Adds each child as one of several ways, each of which ends in `leave`. Returns where they start and
    /// end.
    template <typename Leave>
    std::pair<std::vector<std::size_t>, std::vector<std::size_t>> add_ways(Leave leave) {
        std::vector<std::size_t> starts;
        std::vector<std::size_t> ends;
        const Steps before = last_steps_;
        Steps after;
        for (const Node* child : enabled_children(*node_)) {
            last_steps_ = before;
            starts.push_back(here());
            add_node(*child);
            ends.push_back(add(leave));
            after.merge(last_steps_);
        }
        last_steps_ = starts.empty() ? before : after;
        return {starts, ends};
    }

    std::vector<std::size_t> add_branches() {
        const auto [starts, ends] = add_ways(op::Jump());
        for (const std::size_t end : ends) {
            at<op::Jump>(end).to = here();
        }
        return starts;
    }

    void add_step(const Branch& /*branch*/) {
        add(op::Enter{block_of(*node_)});
        add_children(*node_);
    }

    void add_step(const If& test) {
        const std::size_t jump = add(op::JumpUnless{script_for(test.condition, "if")}, true);
        const std::size_t otherwise = add_branches().back();
        at<op::JumpUnless>(jump).to = otherwise;
        ends_here(jump);
    }

    void add_by_chance(std::vector<double> weights) {
        std::partial_sum(weights.begin(), weights.end(), weights.begin());
        const std::size_t jump = add(op::JumpByChance{weights});
        const std::vector<std::size_t> places = add_branches();
        at<op::JumpByChance>(jump).places = places;
    }

    void add_step(const Chance& chance) { add_by_chance({chance.probability, 1 - chance.probability}); }

    void add_step(const Choose& /*choose*/) {
        std::vector<double> weights;
        std::ranges::transform(enabled_children(*node_), std::back_inserter(weights),
                               [](const Node* each) { return each->as<Branch>()->weight; });
        add_by_chance(weights);
    }

    void add_as_block(const std::function<void()>& add_it) {
        const auto block = block_of(*node_);
        if (block) {
            add(op::BeginBlock{*block, !is_transaction(*node_),
                               node_->as<Group>() != nullptr ? node_->as<Group>()->max_ms : std::nullopt},
                true);
        }
        add_it();
        if (block) {
            add(op::EndBlock());
        }
    }

    /// A later round sees the values and the responses of an earlier one.
    void expect_rounds() {
        for (const QString& name : names_given_within(*node_)) {
            give(scope_.fixed.contains(name) ? QStringList() : QStringList(name));
        }
        for (std::size_t step = 0; step < requests_in(*node_).size(); ++step) {
            last_steps_.insert(next_step_ + step);
        }
    }

    void add_loop(op::BeginLoop begin, op::Round round = {}, const QString& condition = {}) {
        begin.loop = round.loop = flow_.loops++;
        (condition.isEmpty() ? begin.block : round.block) = block_of(*node_, true);
        add_as_block([&] {
            const std::size_t first = add(begin, begin.script.has_value());
            expect_rounds();
            const Steps possible = last_steps_;
            round.condition = script_if_set(condition, round.tests_first ? "while" : "until");
            const std::size_t head = add(round, round.condition.has_value());
            add_children(*node_);
            add(op::Jump{head});
            ends_here(first);
            ends_here(head);
            last_steps_ = possible;
        });
    }

    void add_step(const Repeat& repeat) {
        add_loop({.times = repeat.times, .script = script_if_set(repeat.expression, "repeat")});
    }

    void add_step(const Loop& loop) {
        add_loop({.times = loop.max}, {.tests_first = loop.tests_first, .every = from_seconds(loop.every_s)},
                 loop.condition);
    }

    void add_step(const ForEach& each) {
        op::BeginLoop begin{.kind = op::BeginLoop::Kind::List};
        if (const QString name = each.list.trimmed(); scope_.varying.contains(name)) {
            use(*(begin.value = scope_.varying.at(name)));
            take_rows_for_step();
        } else {
            begin.script =
                script_for(scope_.fixed.contains(name) ? "vars[" + to_json(name) + ']' : name, "for_each");
        }
        give({each.item});
        add_loop(begin, {.value = scope_.varying.at(each.item)});
    }

    void add_step(const Shuffle& /*shuffle*/) {
        const std::size_t loop = flow_.loops++;
        add(op::BeginLoop{loop, op::BeginLoop::Kind::Shuffled,
                          static_cast<int>(enabled_children(*node_).size())});
        expect_rounds();
        const std::size_t head = add(op::Round{loop});
        const std::vector<std::size_t> places = add_ways(op::Jump{head}).first;
        at<op::Round>(head).places = places;
        ends_here(head);
    }

    void add_step(const Parallel& /*parallel*/) {
        const std::size_t fork = add(op::Fork(), true);
        const std::vector<std::size_t> places = add_ways(op::End()).first;
        at<op::Fork>(fork).places = places;
        ends_here(fork);
    }

    void add_step(const Group& /*group*/) {
        add_as_block([&] { add_children(*node_); });
    }

    // Neither is a step.
    static void add_step(const Scenario& /*scenario*/) {}
    static void add_step(const Setup& /*setup*/) {}

    Compilation& all_;
    const Plan& plan_;
    CompiledPlan& compiled_;
    const Node& root_;
    Scope scope_;
    Flow flow_;
    std::size_t next_step_;
    std::optional<Error> fault_;

    // Of the step at hand.
    const Node* node_;
    bool continues_ = false;
    std::span<const Node* const> checks_;
    std::set<std::size_t> rows_for_step_;
    QUrl previous_url_;
    std::optional<std::size_t> socket_step_;
    /// The requests of which one may be the last that was sent.
    Steps last_steps_;

    /// The requests whose response a script may read.
    Steps read_steps_;
    std::set<std::size_t> dealt_data_;
};

/// A user whose VU fails still takes the pauses that were left, or errors would multiply the load.
void add_pauses_left(const MeanPass& pass, Flow& flow, CompiledPlan& compiled) {
    flow.pauses_s = pass.pauses_s;
    Think left;
    for (std::size_t i = pass.steps.size(); i-- > 0;) {
        const MeanPass::Step& step = pass.steps[i];
        const Think with_own{left.min_s + step.pauses.min_s, left.max_s + step.pauses.max_s};
        compiled.steps[flow.first_step + i].pauses_left = with_own;
        left = step.once ? left : with_own;
    }
}

Result<> check_syntax(const Compilation& all) {
    if (all.compiled.scripts.empty()) {
        return {};
    }
    const ScriptEngine engine(all.compiled.scripts);
    for (std::size_t i = 0; const auto& [node, key] : all.script_places) {
        if (const QString fault = engine.syntax_fault(i++); !fault.isEmpty()) {
            return tl::unexpected(
                error_at(all.plan, node, key, {Error::Kind::BadInput, masked(fault, all.compiled.secrets)}));
        }
    }
    return {};
}

} // namespace

Result<> compile_flows(const Plan& plan, Scope scope, StepCompiler& steps, CompiledPlan& compiled) {
    ValueLayout layout(plan, compiled);
    Compilation all{plan, steps, compiled, layout};
    compiled.steps.resize(all_requests(plan).size());
    auto setup = layout.add_columns(scope).and_then([&] {
        layout.add_names(plan.setup, scope);
        return FlowCompiler(all, plan.setup, step_count(plan), scope).compile();
    });
    if (!setup) {
        return failure_of(setup);
    }
    for (const QString& name : names_given_within(plan.setup)) {
        scope.given << name;
    }
    const std::vector<MeanPass> passes = mean_passes(plan);
    for (std::size_t i = 0, first_step = 0; i < plan.scenarios.size();
         first_step += passes[i++].steps.size()) {
        Scope own = scope;
        layout.add_names(plan.scenarios[i], own);
        auto flow = FlowCompiler(all, plan.scenarios[i], first_step, own).compile();
        if (!flow) {
            return failure_of(flow);
        }
        flow->passes = passes_of(plan, i);
        flow->max_vus = vus_per_user(plan, i);
        const Scenario& scenario = plan.scenarios[i].scenario();
        flow->starts_together = scenario.starts_together;
        flow->after_failure = scenario.after_failure;
        flow->loses_users = loses_users(plan, i);
        flow->keeps_cookies = scenario.keeps_cookies;
        flow->keeps_sessions = flow->keeps_sessions || flow->keeps_cookies;
        add_pauses_left(passes[i], *flow, compiled);
        compiled.flows.push_back(*flow);
    }
    compiled.scenarios = compiled.flows.size();
    if (!plan.setup.children.empty()) {
        compiled.flows.push_back(*setup);
    }
    return check_syntax(all);
}

} // namespace kneepoint
