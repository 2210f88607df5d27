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

/// Builds a Value from the parser's events. It is of no use once the parser has failed.
class ValueBuilder : public nlohmann::json_sax<nlohmann::json> {
public:
    static constexpr std::size_t max_depth = 200;
    static constexpr int max_values = 5'000'000;

    Value take() { return std::move(result_); }

    bool null() override { return add({}); }
    bool boolean(bool flag) override { return add(flag); }
    bool number_integer(number_integer_t number) override { return add(qint64{number}); }
    bool number_unsigned(number_unsigned_t number) override {
        return number <= INT64_MAX
                   ? add(static_cast<qint64>(number))
                   : add(Value::Decimal{static_cast<double>(number), QString::number(number)});
    }
    bool number_float(number_float_t number, const string_t& text) override {
        // The parser has put the locale's decimal mark in the text.
        return add(Value::Decimal{number, QString::fromStdString(text).replace(',', '.')});
    }
    bool string(string_t& text) override { return add(QString::fromStdString(text)); }
    bool binary(binary_t& /*bytes*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(); }
    bool start_array(std::size_t /*size*/) override { return open(); }
    bool end_object() override { return close(std::move(open_.back().members)); }
    bool end_array() override { return close(std::move(open_.back().items)); }

    bool key(string_t& text) override {
        open_.back().members.push_back({QString::fromStdString(text)});
        return true;
    }
    bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                     const nlohmann::json::exception& /*error*/) override {
        return false;
    }

protected:
    struct Container {
        Value::List items;
        Value::Object members;
        /// The line of each member, for a reader that wants it.
        QHash<QString, int> lines;
    };

    Container& innermost() { return open_.back(); }
    std::size_t depth() const { return open_.size(); }
    bool is_too_deep() const { return open_.size() > max_depth; }
    bool has_too_many_values() const { return count_ > max_values; }

private:
    bool open() {
        open_.emplace_back();
        return !is_too_deep();
    }

    bool close(Value whole) {
        open_.pop_back();
        return add(std::move(whole));
    }

    bool add(Value value) {
        if (open_.empty()) {
            result_ = std::move(value);
        } else if (open_.back().members.empty()) {
            open_.back().items.push_back(std::move(value));
        } else {
            open_.back().members.back().value = std::move(value);
        }
        return ++count_ <= max_values;
    }

    std::vector<Container> open_;
    Value result_;
    int count_ = 0;
};

/// Also keeps each member's line, refuses a repeated name, and says what is wrong.
class FileReader final : public ValueBuilder {
public:
    explicit FileReader(QByteArray bytes) : bytes_(std::move(bytes)), stream_(bytes_.toStdString()) {}

    Result<Value> read() {
        if (nlohmann::json::sax_parse(stream_, this)) {
            return take();
        }
        if (is_too_deep()) {
            return bad_input(QObject::tr("Line %1: lists and objects are nested more than %2 deep.")
                                 .arg(line())
                                 .arg(max_depth));
        }
        if (has_too_many_values()) {
            return bad_input(
                QObject::tr("The file holds more than %1 million values.").arg(max_values / 1'000'000));
        }
        return tl::unexpected(error_);
    }

    bool key(string_t& text) override {
        ValueBuilder::key(text);
        Value::Member& member = innermost().members.back();
        member.line = line();
        if (const int first_line = std::exchange(innermost().lines[member.name], member.line)) {
            error_.message = repeated_key_message(member.name, first_line, member.line);
            return false;
        }
        return true;
    }

    bool end_array() override { return ValueBuilder::end_array() && !has_long_list(); }

    bool parse_error(std::size_t offset, const std::string& /*token*/,
                     const nlohmann::json::exception& error) override {
        // The library's own message goes on to quote the text, which may be a secret.
        static const QRegularExpression reason(" - ([^;]*)");
        const auto match = reason.match(QString::fromUtf8(error.what()));
        error_ = syntax_error(bytes_, static_cast<qsizetype>(offset),
                              match.hasMatch() ? match.captured(1) : QObject::tr("number out of range"));
        return false;
    }

    bool end_object() override { return ValueBuilder::end_object() && !has_long_list(); }

private:
    /// The line that the parser has reached.
    int line() {
        const qsizetype offset = stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
        line_ += static_cast<int>(
            std::count(bytes_.cbegin() + std::exchange(counted_, offset), bytes_.cbegin() + offset, '\n'));
        return line_;
    }

    /// Stops at a list that is far past every limit of a plan, before it has filled the memory.
    bool has_long_list() {
        constexpr std::size_t max_items = 200'000;
        if (depth() < 2 || innermost().items.size() <= max_items) {
            return false;
        }
        error_.message = QObject::tr("Line %1: this list is too long. A profile may have 100,000 points, and "
                                     "a plan 1,000 requests.")
                             .arg(line());
        return true;
    }

    QByteArray bytes_;
    std::istringstream stream_;
    Error error_;
    qsizetype counted_ = 0;
    int line_ = 1;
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
    return FileReader(without_lone_surrogates(text).toUtf8()).read();
}

std::optional<Value> parse_json_value(QByteArray utf8) {
    if (!utf8.isValidUtf8() || utf8.contains("\\ud") || utf8.contains("\\uD")) {
        utf8 = without_lone_surrogates(QString::fromUtf8(utf8)).toUtf8();
    }
    ValueBuilder builder;
    return nlohmann::json::sax_parse(utf8.cbegin(), utf8.cend(), &builder) ? std::optional(builder.take())
                                                                           : std::nullopt;
}

QString repeated_key_message(const QString& name, int first_line, int second_line) {
    return QObject::tr(
               "Line %1: the key \"%2\" is given twice, first on line %3. Remove one. Where a key may have "
               "several values, as a threshold may, give them as one list.")
        .arg(QString::number(second_line), name.simplified().left(60), QString::number(first_line));
}

} // namespace kneepoint
