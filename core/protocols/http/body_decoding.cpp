#include "core/protocols/http/body_decoding.h"

#include "core/base/utf8.h"

#include <QObject>
#include <QStringDecoder>

#include <memory>
#include <ranges>
#include <span>

#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

namespace kneepoint {
namespace {

using Decoded = tl::expected<QByteArray, BodyFault>;
using Packed = std::span<const std::uint8_t>;
using Room = std::span<std::uint8_t>;

enum class Unpacking { GoesOn, Done, Damaged };

tl::unexpected<BodyFault> too_large() {
    return tl::unexpected(
        BodyFault{false, QObject::tr("The body is over %1 MB, which is more than Kneepoint checks.")
                             .arg(Response::body_limit >> 20)});
}

/// Calls `step` until it is done. It removes what it reads and what it fills from the front of its arguments.
template <typename Step>
Decoded unpack_with(const QByteArray& bytes, Step step) {
    Packed packed(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    QByteArray plain;
    Room room;
    for (Unpacking state = Unpacking::GoesOn; state != Unpacking::Done;) {
        if (room.empty()) {
            const qsizetype filled = plain.size();
            if (filled > Response::body_limit) {
                return too_large();
            }
            plain.resize(std::min(Response::body_limit + 1, 2 * filled + 4 * bytes.size()));
            room = Room(reinterpret_cast<std::uint8_t*>(plain.data()), plain.size()).subspan(filled);
        }
        state = step(packed, room);
        if (state == Unpacking::Damaged || (state == Unpacking::GoesOn && packed.empty() && !room.empty())) {
            return tl::unexpected(BodyFault{
                true, QObject::tr("The body is damaged, or not packed as its Content-Encoding says.")});
        }
    }
    plain.chop(std::ssize(room));
    return plain;
}

bool starts_as_gzip(Packed packed) {
    return packed.size() >= 2 && packed[0] == 0x1f && packed[1] == 0x8b;
}

Decoded inflated(const QByteArray& bytes, int window_bits) {
    z_stream stream{};
    inflateInit2(&stream, window_bits);
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> ends(&stream, inflateEnd);
    return unpack_with(bytes, [&](Packed& packed, Room& room) {
        stream.next_in = const_cast<Bytef*>(packed.data());
        stream.avail_in = static_cast<uInt>(packed.size());
        stream.next_out = room.data();
        stream.avail_out = static_cast<uInt>(room.size());
        const int result = inflate(&stream, Z_NO_FLUSH);
        packed = packed.last(stream.avail_in);
        room = room.last(stream.avail_out);
        if (result != Z_STREAM_END) {
            return result == Z_OK ? Unpacking::GoesOn : Unpacking::Damaged;
        }
        // A gzip file may have several members (RFC 1952, 2.2).
        inflateReset(&stream);
        return starts_as_gzip(packed) ? Unpacking::GoesOn : Unpacking::Done;
    });
}

Decoded from_brotli(const QByteArray& bytes) {
    const std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> decoder(
        BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
    return unpack_with(bytes, [&](Packed& packed, Room& room) {
        const std::uint8_t* input = packed.data();
        std::uint8_t* output = room.data();
        std::size_t unread = packed.size();
        std::size_t unfilled = room.size();
        const BrotliDecoderResult result =
            BrotliDecoderDecompressStream(decoder.get(), &unread, &input, &unfilled, &output, nullptr);
        packed = packed.last(unread);
        room = room.last(unfilled);
        return result == BROTLI_DECODER_RESULT_SUCCESS ? Unpacking::Done
               : result == BROTLI_DECODER_RESULT_ERROR ? Unpacking::Damaged
                                                       : Unpacking::GoesOn;
    });
}

Decoded from_zstd(const QByteArray& bytes) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decoder(ZSTD_createDCtx(), ZSTD_freeDCtx);
    return unpack_with(bytes, [&](Packed& packed, Room& room) {
        ZSTD_inBuffer input{packed.data(), packed.size(), 0};
        ZSTD_outBuffer output{room.data(), room.size(), 0};
        const std::size_t result = ZSTD_decompressStream(decoder.get(), &output, &input);
        packed = packed.subspan(input.pos);
        room = room.subspan(output.pos);
        return ZSTD_isError(result) != 0       ? Unpacking::Damaged
               : result == 0 && packed.empty() ? Unpacking::Done
                                               : Unpacking::GoesOn;
    });
}

Decoded unpacked(const QByteArray& bytes, const QByteArray& coding) {
    if (bytes.isEmpty() || QByteArrayList{"", "identity", "none"}.contains(coding)) {
        return bytes;
    }
    if (coding == "gzip" || coding == "x-gzip" || coding == "deflate") {
        constexpr int gzip_or_zlib = MAX_WBITS + 32;
        const Decoded plain = inflated(bytes, gzip_or_zlib);
        // Some servers send "deflate" without its zlib wrapper (RFC 9110, 8.4.1.2).
        return !plain && plain.error().is_damaged && coding == "deflate" ? inflated(bytes, -MAX_WBITS)
                                                                         : plain;
    }
    if (coding == "br" || coding == "zstd") {
        return coding == "br" ? from_brotli(bytes) : from_zstd(bytes);
    }
    return tl::unexpected(BodyFault{false, QObject::tr("Kneepoint cannot unpack the Content-Encoding \"%1\".")
                                               .arg(QString::fromLatin1(coding.left(20)))});
}

/// The place of `word`, in any letter case, or else the text's size.
std::size_t place_of_word(std::string_view text, std::string_view word) {
    return std::ranges::search(text, word,
                               [](char each, char lower) { return (each | ' ') == (lower | ' '); })
               .begin() -
           text.begin();
}

/// The name that follows `key=`, in the first `tag` that has one.
std::string_view name_declared(std::string_view text, std::string_view tag, std::string_view key) {
    while (!text.empty()) {
        text.remove_prefix(place_of_word(text, tag));
        std::string_view rest = text.substr(0, text.find('>'));
        text.remove_prefix(std::min(text.size(), rest.size() + 1));
        if (rest = trimmed(rest.substr(std::min(rest.size(), place_of_word(rest, key) + key.size())));
            rest.starts_with('=')) {
            rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("= \t\r\n\"'")));
            return rest.substr(0, rest.find_first_of(" \t\r\n\"';,/?"));
        }
    }
    return {};
}

/// The charset that Content-Type declares, or else the start of an HTML or XML document. Empty if none does.
std::string_view declared_charset(std::string_view content_type, std::string_view body) {
    constexpr std::size_t declared_within = 1024;
    const std::string_view start = body.substr(0, declared_within);
    std::string_view name = name_declared(content_type, ";", "charset");
    if (name.empty() && start.starts_with("<?xml")) {
        name = name_declared(start, "<?xml", "encoding");
    }
    return name.empty() &&
                   (start.starts_with("<?xml") || place_of_word(content_type, "html") < content_type.size())
               ? name_declared(start, "<meta", "charset")
               : name;
}

QByteArray in_utf8(const QByteArray& body, std::string_view content_type) {
    std::string_view charset = declared_charset(content_type, view_of(body));
    // Browsers let a byte order mark win, and read these two as Windows-1252 (WHATWG Encoding, 4.2 and 6).
    if (const auto marked = QStringConverter::encodingForData(body)) {
        charset = QStringConverter::nameForEncoding(*marked);
    } else if (is_word(charset, "iso-8859-1") || is_word(charset, "latin1")) {
        charset = "windows-1252";
    } else if (charset.empty() || is_word(charset, "utf-8")) {
        return body;
    }
    QStringDecoder decoder(std::string(charset).c_str());
    return decoder.isValid() ? QString(decoder(body)).toUtf8() : body;
}

} // namespace

Decoded decoded_body(const Response& response) {
    if (response.body_size > response.body.size()) {
        return too_large();
    }
    Decoded body = response.body;
    for (const std::string_view header : {"Transfer-Encoding", "Content-Encoding"}) {
        QByteArrayList codings;
        for (std::string_view list : response.headers.values_of(header)) {
            while (!list.empty()) {
                if (const std::string_view coding = take_item(list, ','); !is_word(coding, "chunked")) {
                    codings << QByteArrayView(coding).toByteArray().toLower();
                }
            }
        }
        // curl's limit, which keeps a body that is packed over and over from taking minutes.
        constexpr qsizetype most_codings = 5;
        if (codings.size() > most_codings) {
            return tl::unexpected(
                BodyFault{true, QObject::tr("The body is packed more than five times over.")});
        }
        for (const QByteArray& coding : std::as_const(codings) | std::views::reverse) {
            body = body ? unpacked(*body, coding) : body;
        }
    }
    return body.map(
        [&](const QByteArray& plain) { return in_utf8(plain, response.headers.first("Content-Type")); });
}

} // namespace kneepoint
