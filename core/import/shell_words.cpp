#include "core/import/shell_words.h"

#include "core/import/import_limits.h"

#include <QObject>
#include <QRegularExpression>

namespace kneepoint {
namespace {

bool is_for_cmd(const QString& text) {
    // A word in single quotes or a continued line is bash's. Carets and doubled quotes are cmd's.
    static const QRegularExpression sign(R"re((\s\$?'|\s\\\r?\n)|\s\^("|\r?\n|\s+-)|"\^|"%"|[^\s=\\]""\S)re");
    const auto first = sign.match(text);
    return first.hasMatch() && !first.hasCaptured(1);
}

class Splitter {
public:
    explicit Splitter(const QString& text) : text_(text), for_cmd_(is_for_cmd(text)) {}

    Result<ShellText> split() {
        while (!at_end()) {
            if (!read_between_words() && !(for_cmd_ ? read_cmd_word() : read_bash_word())) {
                return bad_input(QObject::tr("The quote in the word that starts on line %1 is never closed. "
                                             "Copy the whole command again.")
                                     .arg(QStringView(text_).first(word_start_).count('\n') + 1));
            }
            if (words_ > import_limits::curl_words) {
                return bad_input(QObject::tr("The text has more than %1 words. Import fewer commands.")
                                     .arg(import_limits::curl_words));
            }
        }
        end_command();
        return std::move(result_);
    }

private:
    bool at_end() const { return at_ >= text_.size(); }
    /// Past the end it gives a line break, which ends a word.
    QChar peek(qsizetype ahead = 0) const {
        return at_ + ahead < text_.size() ? text_[at_ + ahead] : QChar('\n');
    }

    bool take(QStringView wanted) {
        const bool found = !at_end() && QStringView(text_).sliced(at_).startsWith(wanted);
        at_ += found ? wanted.size() : 0;
        return found;
    }

    bool take_line_break() { return take(u"\n") || take(u"\r\n") || take(u"\r"); }

    /// A lone & inside a word is kept: whoever left a query unquoted meant it to be sent.
    bool at_separator() const {
        return peek() == '|' || (peek() == ';' && !for_cmd_) ||
               (peek() == '&' && (peek(1).isSpace() || peek(1) == '&'));
    }

    bool at_word_end() const { return peek().isSpace() || at_separator(); }

    void end_command() {
        if (!command_.isEmpty()) {
            result_.commands.push_back(std::exchange(command_, {}));
        }
        is_redirected_ = false;
    }

    bool end_word(const QString& word) {
        if (!std::exchange(is_redirected_, false)) {
            command_ << word;
        }
        ++words_;
        return true;
    }

    bool read_between_words() {
        word_start_ = at_;
        if (QStringView(u"\\^`").contains(peek()) && peek(1).isSpace()) {
            // A line continuation. Pasting into a one-line field may have turned its line break into a space.
            for (++at_; peek() == ' ';) {
                ++at_;
            }
            take_line_break();
        } else if (take_line_break()) {
            end_command();
        } else if (at_separator() || (peek() == ';' && peek(1).isSpace())) {
            ++at_;
            end_command();
        } else if (peek().isSpace() ||
                   (command_.isEmpty() && QStringView(u"$>").contains(peek()) && peek(1) == ' ')) {
            ++at_;
        } else if (peek() == '#') {
            while (peek() != '\n') {
                ++at_;
            }
        } else if (take(u">") || take(u"2>") || take(u"1>")) {
            is_redirected_ = true;
        } else {
            return false;
        }
        return true;
    }

    bool read_bash_word() {
        QString word;
        while (!at_word_end()) {
            if (take(u"'")) {
                const qsizetype end = text_.indexOf('\'', at_);
                if (end < 0) {
                    return false;
                }
                word += QStringView(text_).sliced(at_, end - at_);
                at_ = end + 1;
            } else if (take(u"$'")) {
                if (!read_with_c_escapes(word)) {
                    return false;
                }
            } else if (take(u"\"")) {
                while (!take(u"\"")) {
                    if (at_end()) {
                        return false;
                    }
                    read_bash_letter(word, true);
                }
            } else {
                read_bash_letter(word, false);
            }
        }
        return end_word(word);
    }

    void read_bash_letter(QString& word, bool in_quotes) {
        if (peek() == '\\' && (!in_quotes || QStringView(u"$`\"\\\r\n").contains(peek(1)))) {
            ++at_;
            if (at_end() || take_line_break()) {
                return;
            }
        } else if (peek() == '`' ||
                   (peek() == '$' && (peek(1).isLetter() || QStringView(u"{(_").contains(peek(1))))) {
            result_.has_expansion = true;
        }
        word += text_[at_++];
    }

    std::optional<char32_t> take_digits(int base, int most) {
        std::optional<char32_t> value;
        for (; most > 0; --most, ++at_) {
            const qsizetype digit = QStringView(u"0123456789abcdef").first(base).indexOf(peek().toLower());
            if (digit < 0) {
                break;
            }
            value = value.value_or(0) * base + static_cast<char32_t>(digit);
        }
        return value;
    }

    /// Reads a run of `\xHH` and `\OOO` escapes, which together may encode one character.
    QByteArray take_bytes() {
        QByteArray bytes;
        for (qsizetype start = at_; take(u"\\"); start = at_) {
            const auto byte = take(u"x") ? take_digits(16, 2) : take_digits(8, 3);
            if (!byte) {
                at_ = start;
                break;
            }
            bytes += static_cast<char>(*byte);
        }
        return bytes;
    }

    /// The inside of `$'...'`.
    bool read_with_c_escapes(QString& word) {
        while (!take(u"'")) {
            if (at_end()) {
                return false;
            }
            if (const QByteArray bytes = take_bytes(); !bytes.isEmpty()) {
                result_.has_bytes = result_.has_bytes || !bytes.isValidUtf8();
                word += QString::fromUtf8(bytes);
            } else if (take(u"\\u")) {
                word += QChar(static_cast<char16_t>(take_digits(16, 4).value_or('u')));
            } else if (take(u"\\U")) {
                const char32_t letter = take_digits(16, 8).value_or('U');
                word += QString::fromUcs4(&letter, 1);
            } else if (const qsizetype known = QStringView(u"nrtabfve\\'\"?").indexOf(peek(1));
                       known >= 0 && take(u"\\")) {
                word += QStringView(u"\n\r\t\a\b\f\v\x1b\\'\"?")[known];
                ++at_;
            } else {
                word += text_[at_++];
            }
        }
        return true;
    }

    /// Skips a caret that escapes the next character. Browsers put one before a letter or digit only after a
    /// %.
    bool take_caret() {
        const bool is_text = peek(1).unicode() < 128 && (peek(1).isLetterOrNumber() || peek(1) == '_') &&
                             (at_ == 0 || text_[at_ - 1] != '%');
        return !is_text && take(u"^");
    }

    /// Reads what the browser meant. Browsers double every backslash, also where cmd would keep both.
    bool read_cmd_word() {
        QString word;
        bool in_quotes = false;
        while (!at_end() && (in_quotes || !at_word_end())) {
            if (take_caret() && (at_end() || take_line_break())) {
                word += take_line_break() ? "\n" : "";
            } else if (take(u"\\")) {
                const bool is_quote = take(u"\"") || take(u"^\"");
                word += is_quote ? '"' : '\\';
                at_ += is_quote ? 0 : peek() == '\\' ? 1 : peek() == '^' && peek(1) == '\\' ? 2 : 0;
            } else if (in_quotes && take(u"\"\"")) {
                word += '"';
            } else if (take(u"\"")) {
                in_quotes = !in_quotes;
            } else {
                word += text_[at_++];
            }
        }
        return !in_quotes && end_word(word);
    }

    const QString& text_;
    bool for_cmd_;
    qsizetype at_ = 0;
    qsizetype word_start_ = 0;
    int words_ = 0;
    /// The next word names a file for the output.
    bool is_redirected_ = false;
    QStringList command_;
    ShellText result_;
};

} // namespace

Result<ShellText> split_shell_text(const QString& text) {
    return Splitter(text).split();
}

} // namespace kneepoint
