#include "core/import/curl/shell_words.h"

#include "core/import/curl/shell_script.h"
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
            if (filled_in_ > import_limits::curl_letters) {
                return bad_input(QObject::tr("With its variables filled in, the text is longer than %1 MB.")
                                     .arg(import_limits::curl_letters >> 20));
            }
            if (words_ > import_limits::curl_words) {
                return bad_input(QObject::tr("The text has more than %1 words. Import fewer commands.")
                                     .arg(import_limits::curl_words));
            }
        }
        end_command();
        join_pipes(result_.commands);
        return std::move(result_);
    }

private:
    enum class Word { Argument, OutputFile, InputFile, InputText, EndOfDocument };

    struct Document {
        std::size_t command = 0;
        QString last_line;
        bool is_expanded = false;
        bool strips_tabs = false;
    };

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
        take_assignments(command_.words, variables_);
        if (ShellCommand ended = std::exchange(command_, {}); !ended.words.isEmpty()) {
            result_.commands.push_back(std::move(ended));
        }
        next_word_ = Word::Argument;
    }

    bool end_word(const QString& word) {
        const QStringView written = QStringView(text_).sliced(word_start_, at_ - word_start_);
        switch (std::exchange(next_word_, Word::Argument)) {
        case Word::Argument:
            command_.words << word;
            break;
        case Word::InputFile:
            command_.input_file = word;
            break;
        case Word::InputText:
            command_.input = word + '\n';
            break;
        case Word::EndOfDocument:
            document_ = {result_.commands.size(), word, written == word, strips_tabs_};
            break;
        case Word::OutputFile:
            break;
        }
        ++words_;
        return true;
    }

    /// A here-document begins on the line after its command.
    void read_document() {
        const auto [command, last_line, is_expanded, strips_tabs] = *std::exchange(document_, std::nullopt);
        QString body;
        while (!at_end()) {
            while (strips_tabs && take(u"\t")) {
            }
            const qsizetype end = text_.indexOf('\n', at_);
            if (QStringView(text_).mid(at_, end < 0 ? -1 : end - at_).trimmed() == last_line) {
                at_ = end < 0 ? text_.size() : end;
                break;
            }
            while (!at_end() && !take_line_break()) {
                is_expanded && !(peek() == '\\' && peek(1) == '"') ? read_bash_letter(body, true)
                                                                   : void(body += text_[at_++]);
            }
            body += '\n';
        }
        if (command < result_.commands.size()) {
            result_.commands[command].input = body;
        }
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
            if (document_) {
                read_document();
            }
        } else if (at_separator() || (peek() == ';' && peek(1).isSpace())) {
            const bool is_pipe = !take(u"||") && text_[at_++] == '|';
            end_command();
            command_.is_piped = is_pipe;
            // A line may end with its pipe.
            while (is_pipe && !document_ && !at_end() && peek().isSpace()) {
                ++at_;
            }
        } else if (peek().isSpace() ||
                   (command_.words.isEmpty() && QStringView(u"$>").contains(peek()) && peek(1) == ' ')) {
            ++at_;
        } else if (peek() == '#') {
            while (peek() != '\n') {
                ++at_;
            }
        } else if (take(u">") || take(u"2>") || take(u"1>")) {
            next_word_ = Word::OutputFile;
        } else if (take(u"<<<")) {
            next_word_ = Word::InputText;
        } else if (take(u"<<")) {
            strips_tabs_ = take(u"-");
            next_word_ = Word::EndOfDocument;
        } else if (peek(1) == ' ' && take(u"<")) {
            next_word_ = Word::InputFile;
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
        } else if (peek() == '$' && read_expansion(word)) {
            return;
        } else if (peek() == '`') {
            result_.has_substitution = true;
        }
        word += text_[at_++];
    }

    bool read_expansion(QString& word) {
        static const QRegularExpression variable(R"(^\$(?|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\}))");
        constexpr qsizetype longest_name = 200;
        if (const auto match = variable.match(text_.mid(at_, longest_name)); match.hasMatch()) {
            const QString value = variables_.value(match.captured(1), environment_mark(match.captured(1)));
            word += (filled_in_ += value.size()) > import_limits::curl_letters ? QString() : value;
            at_ += match.capturedLength();
            return true;
        }
        result_.has_substitution = result_.has_substitution || peek(1) == '(' || peek(1) == '{';
        if (!take(u"$(")) {
            return false;
        }
        word += "$(";
        for (int depth = 1; depth > 0 && !at_end(); word += text_[at_++]) {
            depth += peek() == '(' ? 1 : peek() == ')' ? -1 : 0;
        }
        return true;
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
    qint64 filled_in_ = 0;
    QHash<QString, QString> variables_;
    Word next_word_ = Word::Argument;
    bool strips_tabs_ = false;
    std::optional<Document> document_;
    ShellCommand command_;
    ShellText result_;
};

} // namespace

Result<ShellText> split_shell_text(const QString& text) {
    return Splitter(text).split();
}

} // namespace kneepoint
