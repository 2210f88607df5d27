#include "core/plan/checks_json.h"

#include "core/plan/json_writer.h"

#include <QObject>

namespace kneepoint {
namespace {

void read_match(JsonReader& reader, Extractor& extractor) {
    if (!reader.value("match").number()) {
        extractor.match = static_cast<Extractor::Match>(reader.choice("match", match_keys).value_or(0));
        return;
    }
    extractor.match = Extractor::Match::Numbered;
    extractor.number = reader.integer("match").value_or(0);
    if (extractor.number < 1) {
        reader.refuse("match",
                      QObject::tr(R"(Matches count from 1. There are also "last", "random" and "all".)"));
    }
}

Extractor read_extractor(const QString& name, JsonReader reader) {
    using Kind = Extractor::Kind;
    Extractor extractor{.name = name,
                        .fallback =
                            reader.has("default") ? std::optional(reader.value("default")) : std::nullopt,
                        .keeps_old = reader.flag("keep").value_or(false),
                        .attribute = reader.text("attribute").value_or(""),
                        .format = reader.text("format").value_or(""),
                        .source = reader.text("in").value_or("")};
    int given = 0;
    for (int kind = 0; kind < extractor_keys.size(); ++kind) {
        const auto expression = reader.text(qPrintable(extractor_keys[kind]));
        if (expression && static_cast<Kind>(kind) == Kind::Header && extractor.kind == Kind::Regex) {
            extractor.header = *expression;
        } else if (expression) {
            extractor.kind = static_cast<Kind>(kind);
            extractor.expression = *expression;
            ++given;
        }
    }
    read_match(reader, extractor);
    reader.refuse_unknown_keys();
    if (given != 1) {
        reader.refuse({}, QObject::tr(R"(Give one of "%1", as in {"json": "$.token"}.)")
                              .arg(extractor_keys.join("\", \"")));
    } else if (!extractor.attribute.isEmpty() && extractor.kind != Kind::Css) {
        reader.refuse("attribute", QObject::tr(R"(This goes only with "css". In an XPath, write /@name.)"));
    } else if (!extractor.format.isEmpty() && extractor.kind != Kind::Regex) {
        reader.refuse("format", QObject::tr(R"(This goes only with "regex".)"));
    } else if (!extractor.source.isEmpty() && (reader.has("header") || reader.has("cookie"))) {
        reader.refuse("in", QObject::tr("A value has no headers and no cookies."));
    }
    return extractor;
}

Value write_extractor(const Extractor& extractor) {
    using Match = Extractor::Match;
    Value::Object object = without_empty(
        {{"header", extractor.header},
         {"in", extractor.source},
         {"attribute", extractor.attribute},
         {"format", extractor.format},
         {"match", extractor.match == Match::Numbered ? Value(extractor.number)
                   : extractor.match == Match::First  ? Value()
                                                      : match_keys[static_cast<int>(extractor.match)]},
         {"keep", unless_default(extractor.keeps_old, false)}});
    object.insert(object.begin(), {extractor_keys[static_cast<int>(extractor.kind)], extractor.expression});
    if (extractor.fallback) {
        object.push_back({"default", *extractor.fallback});
    }
    return object;
}

constexpr std::array<std::pair<const char*, QStringList Expect::*>, 4> text_checks{
    {{"contains", &Expect::contains},
     {"lacks", &Expect::lacks},
     {"matches", &Expect::matches},
     {"has", &Expect::has}}};

} // namespace

std::vector<Extractor> read_extractors(JsonReader& request) {
    std::vector<Extractor> extractors;
    for (const Value::Member& member : request.pairs("extract")) {
        extractors.push_back(
            read_extractor(member.name, request.child(member.value, "extract." + member.name)));
    }
    return extractors;
}

Value write_extractors(const std::vector<Extractor>& extractors) {
    Value::Object members;
    for (const Extractor& extractor : extractors) {
        members.push_back({extractor.name, write_extractor(extractor)});
    }
    return map_or_pairs(members);
}

Expect read_expect(JsonReader reader) {
    Expect expect{.max_ms = reader.number("max_ms")};
    for (const Value& status : as_list(reader.value("status"))) {
        bool is_number = false;
        const int number = status.text().toInt(&is_number);
        expect.status.push_back(is_number ? number : -1);
    }
    for (const auto& [key, member] : text_checks) {
        std::ranges::transform(as_list(reader.value(key)), std::back_inserter(expect.*member), &Value::text);
    }
    for (const SelectingCheck& kind : selecting_checks) {
        for (const Value::Member& check : reader.pairs(kind.key)) {
            (expect.*kind.member).emplace_back(check.name, check.value.text());
        }
    }
    reader.refuse_unknown_keys();
    return expect;
}

Value write_expect(const Expect& expect) {
    Value::Object object{{"status", list_of(expect.status)}};
    for (const auto& [key, member] : text_checks) {
        object.push_back({key, list_of(expect.*member)});
    }
    for (const SelectingCheck& kind : selecting_checks) {
        object.push_back({kind.key, write_named_texts(expect.*kind.member)});
    }
    object.push_back({"max_ms", or_null(expect.max_ms)});
    return without_empty(object);
}

} // namespace kneepoint
