#include "core/plan/escaping.h"

#include "core/base/json_scan.h"
#include "core/base/utf8.h"

namespace kneepoint {
namespace {

/// Has `replace` add what stands for each character that `is_special`.
void append_replacing(QString& out, QStringView text, const auto& is_special, const auto& replace) {
    while (!text.isEmpty()) {
        const qsizetype plain =
            std::find_if(text.utf16(), text.utf16() + text.size(), is_special) - text.utf16();
        out += text.first(plain);
        if (plain < text.size()) {
            replace(text[plain].unicode());
        }
        text = text.mid(plain + 1);
    }
}

void append_percent_encoded(QString& out, QStringView text, const QByteArray& charset) {
    const auto is_unreserved = [](char16_t each) {
        return (each >= 'a' && each <= 'z') || (each >= '0' && each <= '9') || (each >= 'A' && each <= 'Z') ||
               each == '-' || each == '.' || each == '_' || each == '~';
    };
    if (!charset.isEmpty()) {
        out += QLatin1String(encoded(text.toString(), charset).toPercentEncoding());
    } else if (std::all_of(text.utf16(), text.utf16() + text.size(), is_unreserved)) {
        out += text;
    } else {
        static thread_local std::string bytes;
        constexpr std::string_view hex = "0123456789ABCDEF";
        for (const char each : as_utf8(text, bytes)) {
            const auto byte = static_cast<unsigned char>(each);
            const std::array escape{'%', hex[byte / 16], hex[byte % 16]};
            out +=
                is_unreserved(byte) ? QLatin1String(&each, 1) : QLatin1String(escape.data(), escape.size());
        }
    }
}

void append_in_json_string(QString& out, QStringView text) {
    if (!text.isValidUtf16()) {
        out += to_json(text.toString()).mid(1).chopped(1);
        return;
    }
    append_replacing(
        out, text, [](char16_t each) { return each < ' ' || each == '"' || each == '\\'; },
        [&](char16_t each) {
            const qsizetype named = QStringView(u"\"\\\b\f\n\r\t").indexOf(each);
            out += named >= 0  ? QStringView(u"\\")
                   : each < 16 ? QStringView(u"\\u000")
                               : QStringView(u"\\u001");
            out += named >= 0 ? R"("\bfnrt)"[named] : "0123456789abcdef"[each % 16];
        });
}

} // namespace

QByteArray encoded(const QString& text, const QByteArray& charset) {
    return charset.isEmpty() ? text.toUtf8() : QByteArray(QStringEncoder(charset.constData())(text));
}

void append_escaped(QString& out, QStringView text, Escape escape, const QByteArray& charset) {
    static thread_local std::string bytes;
    switch (escape) {
    case Escape::Percent:
    case Escape::PathSegment:
        append_percent_encoded(out, text, escape == Escape::Percent ? charset : QByteArray());
        break;
    case Escape::CookieValue:
    case Escape::Header:
        append_replacing(
            out, text,
            [&](char16_t each) {
                return each < ' ' || each == 0x7f || (each == ';' && escape == Escape::CookieValue);
            },
            [&](char16_t each) { out += QLatin1String(each == ';' ? "%3B" : " "); });
        break;
    case Escape::JsonValue: {
        const QStringView quote = is_json_scalar(as_utf8(text, bytes)) ? u"" : u"\"";
        out += quote;
        append_in_json_string(out, text);
        out += quote;
        break;
    }
    case Escape::JsonString:
        append_in_json_string(out, text);
        break;
    case Escape::Xml:
        append_replacing(
            out, text,
            [](char16_t each) {
                return each == '<' || each == '>' || each == '&' || each == '"' || each == '\'';
            },
            [&](char16_t each) {
                out += QLatin1String(std::array{"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"}.at(
                    QStringView(u"<>&\"'").indexOf(each)));
            });
        break;
    case Escape::None:
        out += text;
    }
}

} // namespace kneepoint
