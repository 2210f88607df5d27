#include "core/base/json_path_search.h"

#include "core/base/overloaded.h"

#include <QHash>

#include <algorithm>
#include <map>

namespace kneepoint::json_path {
namespace {

class Search {
public:
    explicit Search(const Value& root) : root_(root) {}

    bool gave_up() const { return steps_left_ < 0; }

    const Value* single(const Query& query, const Value& current) {
        const Value* value = query.is_relative ? &current : &root_;
        for (const Segment& segment : query.segments) {
            const Selector& selector = segment.selectors.front();
            const auto* name = std::get_if<QString>(&selector);
            value = name != nullptr ? member(*value, *name) : item(*value, std::get<qint64>(selector));
            if (value == nullptr) {
                break;
            }
        }
        return value;
    }

    Nodes all(const Query& query, const Value& current) {
        Nodes nodes{query.is_relative ? &current : &root_};
        for (auto segment = query.segments.begin(); segment != query.segments.end() && !nodes.empty();
             ++segment) {
            Nodes found;
            for (const Value* node : nodes) {
                apply(*segment, *node, found);
            }
            nodes = std::move(found);
        }
        return nodes;
    }

private:
    using Kind = Expression::Kind;
    /// A step is about one visit to a value. This many take some tenths of a second.
    static constexpr qint64 max_steps = 10'000'000;
    static constexpr qint64 characters_per_step = 16;
    static constexpr qint64 steps_to_compile_a_pattern = 2'000;

    bool spend(qint64 steps) {
        steps_left_ -= steps;
        return !gave_up();
    }

    const Value* member(const Value& value, const QString& name) {
        const Value::Object& members = value.members();
        const auto found = std::ranges::find(members.rbegin(), members.rend(), name, &Value::Member::name);
        spend(1 + (found - members.rbegin()) / 4);
        return found == members.rend() ? nullptr : &found->value;
    }

    const Value* item(const Value& value, qint64 index) {
        const Value::List& items = value.items();
        const qint64 place = index < 0 ? std::ssize(items) + index : index;
        spend(1);
        return place >= 0 && place < std::ssize(items) ? &items[place] : nullptr;
    }

    /// Visits in order each member whose name no later member has.
    template <typename Visit>
    void for_each_member(const Value& value, const Visit& visit) {
        constexpr std::size_t max_scanned = 16;
        const Value::Object& members = value.members();
        QHash<QStringView, const Value::Member*> last;
        if (members.size() > max_scanned && spend(2 * std::ssize(members))) {
            last.reserve(std::ssize(members));
            for (const Value::Member& each : members) {
                last[each.name] = &each;
            }
        }
        for (auto each = members.begin(); each != members.end() && spend(1); ++each) {
            if (last.isEmpty() ? std::ranges::find(each + 1, members.end(), each->name,
                                                   &Value::Member::name) == members.end()
                               : last.value(each->name) == &*each) {
                visit(*each);
            }
        }
    }

    template <typename Visit>
    void for_each_child(const Value& value, const Visit& visit) {
        for (auto each = value.items().begin(); each != value.items().end() && spend(1); ++each) {
            visit(*each);
        }
        for_each_member(value, [&](const Value::Member& each) { visit(each.value); });
    }

    void apply(const Segment& segment, const Value& value, Nodes& found) {
        if (!value.is_list() && !value.is_object()) {
            return;
        }
        const auto keep = [&](const Value* child) {
            if (child != nullptr) {
                found.push_back(child);
            }
        };
        for (const Selector& selector : segment.selectors) {
            if (!spend(1)) {
                return;
            }
            std::visit(Overloaded{[&](const QString& name) { keep(member(value, name)); },
                                  [&](qint64 index) { keep(item(value, index)); },
                                  [&](Wildcard) {
                                      for_each_child(value, [&](const Value& child) { keep(&child); });
                                  },
                                  [&](const Slice& slice) { apply(slice, value.items(), found); },
                                  [&](const Filter& filter) {
                                      for_each_child(value, [&](const Value& child) {
                                          keep(holds(*filter, child) ? &child : nullptr);
                                      });
                                  }},
                       selector);
        }
        if (segment.is_descendant) {
            for_each_child(value, [&](const Value& child) { apply(segment, child, found); });
        }
    }

    void apply(const Slice& slice, const Value::List& items, Nodes& found) {
        const qint64 size = std::ssize(items);
        const bool is_forward = slice.step > 0;
        const qint64 low = is_forward ? 0 : -1;
        const qint64 high = low + size;
        const auto bound = [&](std::optional<qint64> index, qint64 otherwise) {
            return index ? std::clamp(*index < 0 ? size + *index : *index, low, high) : otherwise;
        };
        const qint64 end = bound(slice.end, is_forward ? high : low);
        for (qint64 i = bound(slice.start, is_forward ? low : high);
             slice.step != 0 && (is_forward ? i < end : i > end) && spend(1); i += slice.step) {
            found.push_back(&items[i]);
        }
    }

    bool holds(const Expression& test, const Value& current) {
        const auto operand_holds = [&](const Expression& operand) { return holds(operand, current); };
        if (!spend(1)) {
            return false;
        }
        switch (test.kind) {
        case Kind::Or:
            return std::ranges::any_of(test.operands, operand_holds);
        case Kind::And:
            return std::ranges::all_of(test.operands, operand_holds);
        case Kind::Not:
            return !operand_holds(test.operands[0]);
        case Kind::Nodes:
            return test.query.is_singular ? single(test.query, current) != nullptr
                                          : !all(test.query, current).empty();
        default:
            return relation_holds(test, current);
        }
    }

    bool relation_holds(const Expression& test, const Value& current) {
        Value left_number;
        Value right_number;
        const Value* left = value_of(test.operands[0], current, left_number);
        const Value* right = value_of(test.operands[1], current, right_number);
        if (left == nullptr || right == nullptr) {
            return test.kind == Kind::NotEqual
                       ? left != right
                       : left == right && (test.kind == Kind::Equal || test.kind == Kind::LessOrEqual);
        }
        switch (test.kind) {
        case Kind::Equal:
            return equal(*left, *right);
        case Kind::NotEqual:
            return !equal(*left, *right);
        case Kind::Less:
            return less(*left, *right);
        case Kind::LessOrEqual:
            return less(*left, *right) || equal(*left, *right);
        default:
            return left->is_text() && right->is_text() && matches(test, left->text(), right->text());
        }
    }

    /// Null stands for the RFC's "Nothing". A number that a function gives is kept in `number`.
    const Value* value_of(const Expression& expression, const Value& current, Value& number) {
        switch (expression.kind) {
        case Kind::Nodes:
            return single(expression.query, current);
        case Kind::Count:
            number = qint64{std::ssize(all(expression.operands[0].query, current))};
            return &number;
        case Kind::ValueOf: {
            const Nodes nodes = all(expression.operands[0].query, current);
            return nodes.size() == 1 ? nodes.front() : nullptr;
        }
        case Kind::Length: {
            const Value* value = value_of(expression.operands[0], current, number);
            if (value == nullptr || !(value->is_text() || value->is_list() || value->is_object())) {
                return nullptr;
            }
            number = length(*value);
            return &number;
        }
        default:
            return &expression.literal;
        }
    }

    qint64 length(const Value& value) {
        if (const auto* text = value.get_if<QString>()) {
            spend(text->size() / characters_per_step);
            return std::ranges::count_if(*text, [](QChar unit) { return !unit.isLowSurrogate(); });
        }
        qint64 count = std::ssize(value.items());
        for_each_member(value, [&](const Value::Member&) { ++count; });
        return count;
    }

    bool equal(const Value& left, const Value& right) {
        const auto* text = left.get_if<QString>();
        if (!spend(1 + (text != nullptr ? text->size() / characters_per_step : 0))) {
            return false;
        }
        if (left.is_list() && right.is_list()) {
            return std::ranges::equal(left.items(), right.items(), [&](const Value& one, const Value& other) {
                return equal(one, other);
            });
        }
        if (!left.is_object() || !right.is_object()) {
            return left == right;
        }
        bool is_same = length(left) == length(right);
        for_each_member(left, [&](const Value::Member& each) {
            const Value* other = is_same ? member(right, each.name) : nullptr;
            is_same = other != nullptr && equal(each.value, *other);
        });
        return is_same;
    }

    bool less(const Value& left, const Value& right) {
        if (left.get_if<qint64>() != nullptr && right.get_if<qint64>() != nullptr) {
            return *left.get_if<qint64>() < *right.get_if<qint64>();
        }
        if (!left.is_text() || !right.is_text()) {
            return left.number() && right.number() && *left.number() < *right.number();
        }
        // Texts are ordered by code point, so a surrogate comes after every other unit.
        const auto rank = [](QChar unit) { return unit.unicode() + (unit.isSurrogate() ? 0x10000 : 0); };
        const QString& text = *left.get_if<QString>();
        spend(text.size() / characters_per_step);
        return std::ranges::lexicographical_compare(text, *right.get_if<QString>(), {}, rank, rank);
    }

    bool matches(const Expression& call, const QString& text, const QString& pattern) {
        const IRegexp& regexp = call.pattern ? *call.pattern : compiled(pattern, call.kind);
        const auto is_match = regexp.matches(text, steps_left_);
        if (!is_match) {
            steps_left_ = -1;
        }
        return is_match.value_or(false);
    }

    const IRegexp& compiled(const QString& pattern, Kind kind) {
        const auto extent = kind == Kind::Match ? IRegexp::Extent::WholeText : IRegexp::Extent::Anywhere;
        const auto [entry, is_new] = patterns_.try_emplace({pattern, kind}, pattern, extent);
        spend(is_new ? steps_to_compile_a_pattern + 50 * pattern.size()
                     : pattern.size() / characters_per_step);
        return entry->second;
    }

    const Value& root_;
    qint64 steps_left_ = max_steps;
    /// The patterns that came from the document.
    std::map<std::pair<QString, Kind>, IRegexp> patterns_;
};

} // namespace

std::optional<Nodes> search(const Query& query, const Value& root) {
    Search state(root);
    if (query.is_singular) {
        const Value* value = state.single(query, root);
        return value != nullptr ? Nodes{value} : Nodes{};
    }
    Nodes nodes = state.all(query, root);
    return state.gave_up() ? std::nullopt : std::optional(std::move(nodes));
}

} // namespace kneepoint::json_path
