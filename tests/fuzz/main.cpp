#include "tests/fuzz/targets.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

namespace kneepoint::test::fuzz {
namespace {

const Target* chosen = nullptr;

/// Where the text around `at` that holds none of `marks` starts, and its length.
std::pair<std::size_t, std::size_t> stretch_at(const std::string& text, std::size_t at, const char* marks) {
    const std::size_t end = std::min(text.find_first_of(marks, at), text.size());
    const std::size_t start = std::string_view(text).substr(0, end).find_last_of(marks) + 1;
    return {start, end - start};
}

/// Changes a number, a word or a line as a whole. Qt's XML and JSON parsers are not instrumented, so
/// libFuzzer cannot learn their syntax, and few of its own changes get past them.
void change_keeping_syntax(std::string& text, std::mt19937& random) {
    static constexpr std::array numbers{"0",      "1",       "-1",         "2",
                                        "0.5",    "1e-9",    "1e-320",     "1000",
                                        "604800", "1000000", "2147483648", "9223372036854775807",
                                        "1e99",   "1e308",   "NaN",        ""};
    const auto anywhere = [&] { return random() % (text.size() + 1); };
    const auto kind = random() % 4;
    if (kind == 0) {
        const auto [start, length] =
            stretch_at(text, text.find_first_of("0123456789", anywhere()), "<>\"[]{}(),:; \t\n");
        text.replace(start, length, numbers.at(random() % numbers.size()));
        return;
    }
    const char* marks = kind == 1 ? "<>\",\n" : "\n";
    const auto [from, from_length] = stretch_at(text, anywhere(), marks);
    const auto [start, length] = stretch_at(text, anywhere(), marks);
    const std::string other = text.substr(from, from_length);
    if (kind == 1) {
        text.replace(start, length, other);
    } else if (kind == 2) {
        text.insert(start, other + '\n');
    } else {
        text.erase(start, length + 1);
    }
}

} // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

/// The first argument is `--target=NAME`. libFuzzer passes over arguments that start with two dashes.
int LLVMFuzzerInitialize(int* count, char*** arguments) {
    QByteArray names;
    for (const Target& target : targets()) {
        if (*count > 1 && QByteArray("--target=").append(target.name) == (*arguments)[1]) {
            chosen = &target;
            return 0;
        }
        names.append(' ').append(target.name);
    }
    qCritical("Start with --target=NAME, where NAME is one of:%s", names.constData());
    std::exit(2);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const QByteArray input(reinterpret_cast<const char*>(data), static_cast<qsizetype>(size));
    if (const QString fault = chosen->fault_with(input); !fault.isEmpty()) {
        qFatal("%s", qPrintable(fault));
    }
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
    std::mt19937 random(seed);
    std::string text(data, data + size);
    if (random() % 3 == 0 || !QByteArrayView(text).isValidUtf8()) {
        return LLVMFuzzerMutate(data, size, max_size);
    }
    change_keeping_syntax(text, random);
    return text.copy(reinterpret_cast<char*>(data), max_size);
}

} // extern "C"

} // namespace kneepoint::test::fuzz
