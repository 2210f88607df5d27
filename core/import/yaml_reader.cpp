#include "core/import/yaml_reader.h"

#include "core/base/json_parser.h"
#include "core/import/import_limits.h"

#include <QHash>
#include <QObject>
#include <QScopeGuard>
#include <QSet>

#include <yaml.h>

namespace kneepoint {
namespace {

QString yaml_text(const yaml_char_t* text) {
    return QString::fromUtf8(reinterpret_cast<const char*>(text));
}

Value scalar_of(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const QByteArray bytes(reinterpret_cast<const char*>(scalar.value),
                           static_cast<qsizetype>(scalar.length));
    if (scalar.style == YAML_PLAIN_SCALAR_STYLE && !yaml_text(scalar.tag).endsWith(":str")) {
        const QByteArray word = bytes.left(6).toLower();
        if (word.isEmpty() || word == "~" || word == "null") {
            return {};
        }
        if (word == "true" || word == "false") {
            return word == "true";
        }
        if (const auto number = word[0] == '-' || (word[0] >= '0' && word[0] <= '9') ? parse_json_value(bytes)
                                                                                     : std::nullopt) {
            return *number;
        }
    }
    return QString::fromUtf8(bytes);
}

/// The mapping's own members win over merged ones, and earlier merged ones over later.
Value mapping_of(Value::List keys_and_values) {
    Value::Object members;
    Value::List merged;
    for (std::size_t i = 0; i + 1 < keys_and_values.size(); i += 2) {
        Value& value = keys_and_values[i + 1];
        if (const QString key = keys_and_values[i].text(); key != "<<") {
            members.push_back({key, std::move(value)});
        } else {
            std::ranges::copy(value.is_list() ? value.items() : Value::List{value},
                              std::back_inserter(merged));
        }
    }
    QSet<QString> names;
    for (std::size_t i = 0; !merged.empty() && i < members.size(); ++i) {
        names << members[i].name;
    }
    for (const Value& other : merged) {
        for (const Value::Member& member : other.members()) {
            if (!names.contains(member.name)) {
                names << member.name;
                members.push_back(member);
            }
        }
    }
    return members;
}

class YamlBuilder {
public:
    /// Returns what is wrong, if anything.
    QString take(const yaml_event_t& event) {
        switch (event.type) {
        case YAML_SCALAR_EVENT:
            return add(
                {scalar_of(event), 1 + static_cast<qint64>(event.data.scalar.length) / bytes_of_a_value},
                yaml_text(event.data.scalar.anchor));
        case YAML_ALIAS_EVENT:
            return add_alias(yaml_text(event.data.alias.anchor));
        case YAML_SEQUENCE_START_EVENT:
            return open(yaml_text(event.data.sequence_start.anchor));
        case YAML_MAPPING_START_EVENT:
            return open(yaml_text(event.data.mapping_start.anchor));
        case YAML_SEQUENCE_END_EVENT:
        case YAML_MAPPING_END_EVENT:
            return close(event.type == YAML_MAPPING_END_EVENT);
        default:
            return {};
        }
    }

    std::optional<Value> document;

private:
    static constexpr qint64 bytes_of_a_value = 64;

    struct Built {
        Value value;
        /// In values, of which a long text is several.
        qint64 size = 0;
        std::size_t depth = 0;
    };

    struct Container {
        QString anchor;
        Value::List values;
        qint64 size = 1;
        std::size_t depth = 1;
    };

    static QString too_deep() {
        return QObject::tr("lists and mappings are nested more than %1 deep")
            .arg(import_limits::document_depth);
    }

    QString open(const QString& anchor) {
        open_.push_back({anchor});
        return open_.size() > import_limits::document_depth ? too_deep() : QString();
    }

    QString close(bool is_mapping) {
        Container last = std::move(open_.back());
        open_.pop_back();
        return add({is_mapping ? mapping_of(std::move(last.values)) : Value(std::move(last.values)),
                    last.size, last.depth},
                   last.anchor);
    }

    QString add_alias(const QString& name) {
        const auto known = anchors_.constFind(name);
        if (known == anchors_.cend()) {
            return QObject::tr("the alias *%1 refers to itself, or to nothing before it").arg(name.left(60));
        }
        const QString fault = count_copy(*known);
        return fault.isEmpty() ? add(*known, {}) : fault;
    }

    QString count_copy(const Built& built) {
        copied_ += built.size;
        return copied_ > import_limits::expanded_values
                   ? QObject::tr("the aliases make over a million values")
                   : QString();
    }

    QString add(Built built, const QString& anchor) {
        QString fault = anchor.isEmpty() ? QString() : count_copy(built);
        if (!anchor.isEmpty() && fault.isEmpty()) {
            anchors_[anchor] = built;
        }
        if (open_.empty()) {
            document = std::move(built.value);
            return fault;
        }
        Container& parent = open_.back();
        parent.values.push_back(std::move(built.value));
        parent.size += built.size;
        parent.depth = std::max(parent.depth, built.depth + 1);
        return parent.depth > import_limits::document_depth ? too_deep() : fault;
    }

    std::vector<Container> open_;
    QHash<QString, Built> anchors_;
    qint64 copied_ = 0;
};

} // namespace

Result<Value> parse_yaml(const QString& text) {
    const QByteArray bytes = text.toUtf8();
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    const auto cleanup = qScopeGuard([&] { yaml_parser_delete(&parser); });
    yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    const auto refuse = [](std::size_t line, const QString& reason) {
        return bad_input(QObject::tr("Line %1: this YAML cannot be read: %2.").arg(line + 1).arg(reason));
    };
    YamlBuilder builder;
    for (bool has_ended = false; !has_ended && !builder.document;) {
        yaml_event_t event;
        if (yaml_parser_parse(&parser, &event) == 0) {
            return refuse(parser.error == YAML_READER_ERROR
                              ? bytes.left(static_cast<qsizetype>(parser.problem_offset)).count('\n')
                              : parser.problem_mark.line,
                          QString::fromUtf8(parser.problem));
        }
        const QString fault = builder.take(event);
        const std::size_t line = event.start_mark.line;
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
        if (!fault.isEmpty()) {
            return refuse(line, fault);
        }
    }
    return std::move(builder.document).value_or(Value());
}

} // namespace kneepoint
