#pragma once

#include <string_view>

namespace kneepoint {

/// Gets one response as it arrives, whatever protocol carries it. The texts are valid only during the call.
class Stream {
public:
    /// After an interim response, such as 100 Continue, it is called again.
    virtual void begin(int status, std::string_view status_line) = 0;
    /// A header or, after the data, a trailer. An empty `name` continues the last one's value.
    virtual void header(std::string_view name, std::string_view value) = 0;
    /// Returns whether more is wanted. If not, the response counts as whole, and the rest is cancelled.
    virtual bool data(std::string_view bytes) = 0;
    /// The response is whole. One that fails midway has no end.
    virtual void end() = 0;

protected:
    ~Stream() = default;
};

} // namespace kneepoint
