#include "core/plan/given_names.h"

#include "core/base/overloaded.h"
#include "core/plan/script_syntax.h"
#include "core/plan/tree.h"

namespace kneepoint {

QStringList names_given_by(const Node& node) {
    QStringList names;
    std::visit(Overloaded{[&](const Request& request) {
                              std::ranges::transform(request.extract, std::back_inserter(names),
                                                     &Extractor::name);
                          },
                          [&](const SetValues& set) {
                              std::ranges::transform(set.values, std::back_inserter(names),
                                                     &NamedTexts::value_type::first);
                          },
                          [&](const Script& script) { names = names_in_script(script.source).vars; },
                          [&](const ForEach& each) { names << each.item; }, [](const auto&) {}},
               node.content);
    return names;
}

QStringList names_given_within(const Node& node) {
    QStringList names;
    visit_enabled(node, [&](const Node& each) { names << names_given_by(each); });
    return names;
}

} // namespace kneepoint
