#include "ui/journey/step_edits.h"

#include "core/plan/limits.h"
#include "core/plan/reach.h"
#include "core/plan/step_json.h"
#include "ui/state/document.h"

#include <QClipboard>
#include <QGuiApplication>

namespace kneepoint {
namespace {

/// What a plan's file must hold to be read again, so that no gesture makes a plan that cannot be saved.
Result<> check_outline(const Plan& plan) {
    if (plan.scenarios.empty() ||
        std::ranges::any_of(plan.scenarios, [](const Node& each) { return requests_in(each).empty(); })) {
        return bad_input(StepEdits::tr("A scenario needs one request that is enabled. Add another first, or "
                                       "remove the whole scenario."));
    }
    int nodes = 0;
    visit_nodes(plan, [&](const Node&) { ++nodes; });
    if (nodes > limits::steps || std::ssize(all_requests(plan)) > limits::requests) {
        return bad_input(StepEdits::tr("A plan may have %1 steps, of which %2 are requests.")
                             .arg(limits::steps)
                             .arg(limits::requests));
    }
    return {};
}

/// Whether it stands among siblings that may be added to and reordered: it is a step, or a branch of a
/// choice.
bool is_movable(const Plan& plan, const Node& node) {
    return is_step(node) ||
           (node.as<Branch>() != nullptr && parent_of(plan, node.id)->as<Choose>() != nullptr);
}

StepEdits::Ids ids_where(const Plan& plan, const StepEdits::Ids& nodes,
                         const std::function<bool(const Node&)>& is_wanted) {
    StepEdits::Ids ids;
    for (const Node* node : outermost_of(plan, nodes)) {
        if (is_wanted(*node)) {
            ids.push_back(node->id);
        }
    }
    return ids;
}

std::optional<TreePlace> place_toward(const Plan& plan, const StepEdits::Ids& steps,
                                      StepEdits::Direction direction) {
    using Direction = StepEdits::Direction;
    const auto [parent_id, next] =
        place_after(plan, direction == Direction::Down ? steps.back() : steps.front());
    const Node& parent = *find_node(plan, parent_id);
    if (direction == Direction::Up || direction == Direction::Down) {
        const std::size_t index = direction == Direction::Up ? next - 2 : next + 1;
        return index <= parent.children.size() ? std::optional(TreePlace{parent_id, index}) : std::nullopt;
    }
    if (direction == Direction::In) {
        return next > 1 ? place_within(parent.children[next - 2]) : std::nullopt;
    }
    const Node& holder = parent.as<Branch>() != nullptr ? *parent_of(plan, parent_id) : parent;
    return is_step(holder) ? std::optional(place_after(plan, holder.id)) : std::nullopt;
}

} // namespace

Result<StepEdits::Ids> StepEdits::change(const QString& name, const std::function<Ids(Plan&)>& edit) {
    Plan plan = document_.plan();
    Ids chosen = edit(plan);
    return check_outline(plan).map([&] {
        document_.edit(name, [&](Plan& old) { old = std::move(plan); });
        return chosen;
    });
}

/// It most likely goes to the same server as the request before it.
Node StepEdits::new_request(Node step) const {
    const Node* model = load_requests(document_.plan()).front();
    bool is_past = false;
    visit_nodes(document_.plan(), [&](const Node& node) {
        model = !is_past && node.is_request() && !node.speaks(Protocol::Message) ? &node : model;
        is_past = is_past || node.id == document_.chosen_id();
    });
    const QString url = http_origin_of(model->request()) + '/';
    step.request().url = step.speaks(Protocol::WebSocket) && url.startsWith("http") ? "ws" + url.mid(4) : url;
    return step;
}

Result<StepEdits::Ids> StepEdits::add(Node step, TreePlace place) {
    if (auto* next = std::get_if<NextRow>(&step.content); next != nullptr && !document_.plan().data.empty()) {
        next->data = name_of(document_.plan().data.front());
    }
    return change(tr("Add a step"), [&](Plan& plan) {
        return insert_steps(
            plan, place, {step.is_request() && !step.speaks(Protocol::Message) ? new_request(step) : step});
    });
}

Result<StepEdits::Ids> StepEdits::add_scenario() {
    return change(tr("Add a scenario"), [&](Plan& plan) {
        return Ids{find_node(plan, kneepoint::add_scenario(plan, {new_request()}))->children.front().id};
    });
}

Result<StepEdits::Ids> StepEdits::wrap(const Ids& steps, const Node& holder) {
    return change(tr("Put steps inside another"), [&](Plan& plan) {
        const Ids inner = ids_where(plan, steps, is_step);
        if (inner.empty()) {
            return steps;
        }
        Ids added = insert_steps(plan, place_after(plan, inner.front()), {holder});
        move_steps(plan, inner, *place_within(*find_node(plan, added.front())));
        return added;
    });
}

Result<StepEdits::Ids> StepEdits::duplicate(const Ids& nodes) {
    return change(tr("Duplicate"), [&](Plan& plan) {
        Ids copies;
        for (const Node* node : outermost_of(document_.plan(), nodes)) {
            if (node->as<Scenario>() != nullptr) {
                Node& copy = *find_node(plan, kneepoint::add_scenario(plan, node->children));
                copy.content = find_node(plan, node->id)->content;
                copy.continues = node->continues;
                copies.push_back(copy.id);
            } else if (is_movable(document_.plan(), *node)) {
                copies.push_back(insert_steps(plan, place_after(plan, node->id), {*node}).front());
            }
        }
        return copies;
    });
}

Result<StepEdits::Ids> StepEdits::remove(const Ids& nodes) {
    return change(tr("Remove"), [&](Plan& plan) {
        remove_nodes(plan, nodes);
        return Ids();
    });
}

Result<StepEdits::Ids> StepEdits::switch_on_or_off(const Ids& nodes) {
    const bool enables = !document_.chosen().enabled;
    return change(enables ? tr("Enable") : tr("Disable"), [&](Plan& plan) {
        for (const NodeId id :
             ids_where(plan, nodes, [&](const Node& node) { return is_movable(plan, node); })) {
            find_node(plan, id)->enabled = enables;
        }
        return nodes;
    });
}

Result<StepEdits::Ids> StepEdits::move(const Ids& steps, TreePlace place) {
    return change(tr("Move"), [&](Plan& plan) {
        move_steps(plan, steps, place);
        return steps;
    });
}

Result<StepEdits::Ids> StepEdits::move(const Ids& nodes, Direction direction) {
    const Ids steps = ids_where(document_.plan(), nodes, is_step);
    const auto place = steps.empty() ? std::nullopt : place_toward(document_.plan(), steps, direction);
    return place ? move(steps, *place) : nodes;
}

void StepEdits::copy(const Ids& nodes) {
    std::vector<Node> steps;
    for (const Node* node : outermost_of(document_.plan(), nodes)) {
        is_step(*node) ? steps.push_back(*node)
                       : void(steps.insert(steps.end(), node->children.begin(), node->children.end()));
    }
    const QString text = steps_to_json(std::move(steps));
    trusted_copy_ = document_.is_received ? QString() : text;
    QGuiApplication::clipboard()->setText(text);
}

Result<StepEdits::Ids> StepEdits::paste(TreePlace place) {
    const QString text = QGuiApplication::clipboard()->text().left(limits::plan_bytes);
    const auto steps = steps_from_json(text);
    if (!steps) {
        return bad_input(
            tr("The clipboard holds no steps and no curl command. %1").arg(steps.error().message));
    }
    // Steps from elsewhere could send a private file or a token, so the user is asked before they are sent.
    const Reach reach = reach_of(make_plan(*steps));
    document_.is_received = document_.is_received ||
                            (text != trusted_copy_ && !(reach.files + reach.environment_names).isEmpty());
    return change(tr("Paste"), [&](Plan& plan) { return insert_steps(plan, place, *steps); });
}

} // namespace kneepoint
