#include "core/base/json_parser.h"

#include <QHash>
#include <QObject>
#include <QRegularExpression>

#include <nlohmann/json.hpp>
#include <sstream>

namespace kneepoint {
namespace {

Error syntax_error(const QByteArray& bytes, qsizetype offset, const QString& reason) {
    const QString before = QString::fromUtf8(bytes.left(std::max<qsizetype>(0, offset - 1)));
    return {Error::Kind::BadInput,
            QObject::tr("Line %1, column %2: this is not valid JSON (%3). Look there for a missing or "
                        "extra comma, bracket or straight double quote; JSON has no comments.")
                .arg(before.count('\n') + 1)
                .arg(before.size() - before.lastIndexOf('\n'))
                .arg(reason)};
}

/// Builds a Value from the parser's events.
class ValueBuilder final : public nlohmann::json_sax<nlohmann::json> {
public:
    explicit ValueBuilder(QByteArray bytes) : bytes_(std::move(bytes)), stream_(bytes_.toStdString()) {}

    Result<Value> build() {
        nlohmann::json::sax_parse(stream_, this);
        return std::move(result_);
    }

    bool null() override { return add({}); }
    bool boolean(bool flag) override { return add(flag); }
    bool number_integer(number_integer_t number) override { return add(qint64{number}); }
    bool number_unsigned(number_unsigned_t number) override {
        return number <= INT64_MAX ? add(static_cast<qint64>(number)) : add_long(QString::number(number));
    }
    bool number_float(number_float_t number, const string_t& text) override {
        return text.find_first_of(".eE") == string_t::npos ? add_long(QString::fromStdString(text))
                                                           : add(number);
    }
    bool string(string_t& text) override { return add(QString::fromStdString(text)); }
    bool binary(binary_t& /*bytes*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(); }
    bool start_array(std::size_t /*size*/) override { return open(); }
    bool end_object() override { return close(std::move(open_.back().members)); }
    bool end_array() override { return close(std::move(open_.back().items)); }

    bool key(string_t& text) override {
        const QString name = QString::fromStdString(text);
        Container& object = open_.back();
        if (const int first_line = object.lines.value(name)) {
            return refuse(repeated_key_message(name, first_line, line()));
        }
        object.lines[name] = line();
        object.members.push_back({name, {}, line()});
        return true;
    }

    bool parse_error(std::size_t offset, const std::string& /*token*/,
                     const nlohmann::json::exception& error) override {
        // The library's own message goes on to quote the text, which may be a secret.
        static const QRegularExpression reason(" - ([^;]*)");
        const auto match = reason.match(QString::fromUtf8(error.what()));
        result_ = tl::unexpected(
            syntax_error(bytes_, static_cast<qsizetype>(offset),
                         match.hasMatch() ? match.captured(1) : QObject::tr("number out of range")));
        return false;
    }

private:
    struct Container {
        Value::List items;
        Value::Object members;
        QHash<QString, int> lines;
    };

    /// The line that the parser has reached.
    int line() {
        const qsizetype offset = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
        line_ += static_cast<int>(
            std::count(bytes_.cbegin() + std::exchange(counted_, offset), bytes_.cbegin() + offset, '\n'));
        return line_;
    }

    bool open() {
        constexpr std::size_t max_depth = 200;
        open_.emplace_back();
        return open_.size() <= max_depth ||
               refuse(QObject::tr("Line %1: lists and objects are nested more than %2 deep.")
                          .arg(line())
                          .arg(max_depth));
    }

    bool close(Value whole) {
        open_.pop_back();
        return add(std::move(whole));
    }

    /// A whole number beyond 63 bits stays text where a double would change its digits: a rounded id is a
    /// wrong one.
    bool add_long(const QString& digits) {
        const Value number = digits.toDouble();
        return add(number.text() == digits ? number : digits);
    }

    bool add(Value value) {
        if (constexpr int max_millions = 5; ++count_ > max_millions * 1'000'000) {
            return refuse(QObject::tr("The file holds more than %1 million values.").arg(max_millions));
        }
        if (open_.empty()) {
            result_ = std::move(value);
        } else if (open_.back().members.empty()) {
            open_.back().items.push_back(std::move(value));
        } else {
            open_.back().members.back().value = std::move(value);
        }
        return true;
    }

    bool refuse(const QString& message) {
        result_ = bad_input(message);
        return false;
    }

    QByteArray bytes_;
    std::istringstream stream_;
    std::vector<Container> open_;
    Result<Value> result_;
    qsizetype counted_ = 0;
    int line_ = 1;
    int count_ = 0;
};

/// Qt's writer escapes half of a surrogate pair, as in a name that was cut short, and the parser would refuse
/// that.
QString without_lone_surrogates(QString json) {
    static const QRegularExpression lone(R"(\\(?:ud[89ab]..\\ud[c-f]..|[^u])(*SKIP)(*FAIL)|\\ud[89a-f]..)",
                                         QRegularExpression::CaseInsensitiveOption);
    return json.replace(lone, R"(\ufffd)");
}

} // namespace

Result<QJsonDocument> parse_json(const QString& text) {
    const QByteArray bytes = text.toUtf8();
    QJsonParseError fault;
    const QJsonDocument document = QJsonDocument::fromJson(bytes, &fault);
    if (fault.error != QJsonParseError::NoError) {
        return tl::unexpected(syntax_error(bytes, fault.offset, fault.errorString()));
    }
    return document;
}

Result<Value> parse_ordered_json(const QString& text) {
    return ValueBuilder(without_lone_surrogates(text).toUtf8()).build();
}

QString repeated_key_message(const QString& name, int first_line, int second_line) {
    return QObject::tr(
               "Line %1: the key \"%2\" is given twice, first on line %3. Remove one. Where a key may have "
               "several values, as a threshold may, give them as one list.")
        .arg(QString::number(second_line), name.simplified().left(60), QString::number(first_line));
}

} // namespace kneepoint
