#include "core/engine/pattern.h"

#include <vector>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace kneepoint {
namespace {

using MatchData = std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)>;

MatchData make_match_data(std::uint32_t groups) {
    return {pcre2_match_data_create(groups + 1, nullptr), pcre2_match_data_free};
}

/// What one thread's searches use.
struct SearchRoom {
    SearchRoom() {
        constexpr std::uint32_t heap_kb = 256 << 10;
        pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
        pcre2_set_heap_limit(context.get(), heap_kb);
    }

    std::unique_ptr<pcre2_jit_stack, decltype(&pcre2_jit_stack_free)> stack{
        pcre2_jit_stack_create(32 << 10, 512 << 10, nullptr), pcre2_jit_stack_free};
    std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context{
        pcre2_match_context_create(nullptr), pcre2_match_context_free};
    MatchData data = make_match_data(0);
    std::vector<std::size_t> places;
};

} // namespace

Pattern::Pattern(const QString& expression) {
    const QByteArray bytes = expression.toUtf8();
    int error = 0;
    std::size_t place = 0;
    pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(bytes.constData()), bytes.size(), PCRE2_UTF,
                                     &error, &place, nullptr);
    code_ = std::shared_ptr<pcre2_code>(code, pcre2_code_free);
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups_);
}

Pattern::Match Pattern::match(std::string_view text, std::size_t from) const {
    static thread_local SearchRoom room;
    if (pcre2_get_ovector_count(room.data.get()) <= groups_) {
        room.data = make_match_data(groups_);
    }
    const auto search = [&](const MatchData& data, std::uint32_t options) {
        const int count =
            pcre2_match(static_cast<const pcre2_code*>(code_.get()),
                        reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()), text.size(), from,
                        options | PCRE2_NO_UTF_CHECK, data.get(), room.context.get());
        const std::size_t* places = pcre2_get_ovector_pointer(data.get());
        room.places.assign(places, places + 2 * std::ptrdiff_t{std::max(count, 0)});
        return Match{text, room.places, count < PCRE2_ERROR_NOMATCH};
    };
    // Compiled code has only its stack, which (.|\n)* uses up on a text of 20 KB. The interpreter's heap goes
    // with its data.
    const Match match = search(room.data, 0);
    return match.gave_up ? search(make_match_data(groups_), PCRE2_NO_JIT) : match;
}

} // namespace kneepoint
