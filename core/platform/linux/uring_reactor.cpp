#include "core/platform/reactor.h"
#include "core/platform/system_socket.h"

#include <array>
#include <deque>
#include <list>
#include <span>
#include <vector>

#include <liburing.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

namespace kneepoint {
namespace {

class UringSocket;

/// What the kernel may still use or report on after its socket has closed.
struct Channel {
    enum Operation : std::uint8_t { Receive = 1, Send = 2, AwaitRoom = 4 };

    /// Null once it has closed.
    UringSocket* socket = nullptr;
    /// Sets of operations.
    int wanted = 0;
    int under_way = 0;
    std::string sending;
    std::list<Channel>::iterator place;

    static constexpr std::uint64_t operation_bits = 7;

    std::uint64_t tag_of(Operation operation) { return reinterpret_cast<std::uintptr_t>(this) | operation; }
    /// Null for a tag of no operation.
    static Channel* of(std::uint64_t tag) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands back what it was given.
        return (tag & operation_bits) == 0 ? nullptr : reinterpret_cast<Channel*>(tag & ~operation_bits);
    }
};

/// Each socket has one receive that never ends, into buffers that all share. Sends are queued, and leave
/// together in the one system call that also waits.
class UringReactor final : public Reactor {
public:
    UringReactor();
    ~UringReactor() override;

    const char* name() const override { return "io_uring"; }
    std::unique_ptr<Socket> make_socket(Socket::Owner& owner) override;
    void flush() override;

    Channel& open(UringSocket& socket);
    void ask_for(Channel& channel, Channel::Operation operation);
    /// Returns once the kernel has let go of the descriptor.
    void abandon(Channel& channel);

    bool is_usable = false;

private:
    static constexpr std::size_t most_in_a_round = 512;
    static constexpr unsigned buffer_count = 256;
    /// No power of two, or the buffers' first bytes would compete for the same lines of the cache.
    static constexpr std::size_t buffer_bytes = (16 << 10) + 320;
    /// It has no operation of a channel's.
    static constexpr std::uint64_t alarm_tag = 8;
    static constexpr std::size_t list_bytes = buffer_count * sizeof(io_uring_buf);
    static constexpr std::size_t mapped_bytes = list_bytes + buffer_count * buffer_bytes;

    Round handle_events(Clock::time_point now, Clock::time_point until) override;
    std::size_t open_sockets() const override { return channels_.size(); }
    /// Returns how many of the operations will complete at once, and need nothing done about it.
    unsigned prepare_wanted();
    io_uring_sqe* next_entry(std::uint64_t tag);
    void wake_by(Clock::time_point time);
    void warm_cache();
    void resume_starved(std::size_t most);
    void complete(std::uint64_t tag, int result, unsigned flags);
    void forget_if_done(Channel& channel);
    char* buffer(unsigned index) const {
        return static_cast<char*>(memory_) + list_bytes + index * buffer_bytes;
    }
    void offer_buffer(unsigned index);

    io_uring ring_{};
    bool has_ring_ = false;
    /// The list of free buffers, and then the buffers.
    void* memory_ = MAP_FAILED;
    std::list<Channel> channels_;
    std::vector<Channel*> wanting_;
    Clock::time_point wanting_since_;
    /// The timeouts under way, with the next one last.
    std::vector<Clock::time_point> alarms_;
    __kernel_timespec alarm_time_{};
    /// Those that have bytes waiting, for which there was no buffer. Their receives still count as under way.
    std::deque<Channel*> starved_;
};

class UringSocket final : public SystemSocket {
public:
    UringSocket(UringReactor& reactor, Owner& owner) : SystemSocket(owner), reactor_(reactor) {}
    ~UringSocket() override { UringSocket::close(); }

    void close() override {
        if (descriptor_ >= 0) {
            ::close(std::exchange(descriptor_, -1));
        }
        if (channel_ != nullptr) {
            reactor_.abandon(*std::exchange(channel_, nullptr));
        }
    }

    /// Returns whether it is a send that is all but sure to be taken whole.
    bool prepare(io_uring_sqe* entry, Channel::Operation operation, Clock::time_point now) {
        if (operation == Channel::Receive) {
            io_uring_prep_recv_multishot(entry, descriptor_, nullptr, 0, 0);
            entry->flags |= IOSQE_BUFFER_SELECT;
            entry->buf_group = 0;
            return false;
        }
        if (operation == Channel::AwaitRoom) {
            io_uring_prep_poll_add(entry, descriptor_, POLLOUT);
            return false;
        }
        std::string& bytes = channel_->sending;
        if (bytes.empty()) {
            bytes.swap(unsent_);
        }
        io_uring_prep_send(entry, descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        departed_at_ = std::exchange(is_timing_, false) ? now : departed_at_;
        has_sent_much_ = has_sent_much_ || bytes.size() > largest_small_send;
        return !has_sent_much_;
    }

    void on_room() {
        if (is_connected_) {
            reactor_.ask_for(*channel_, Channel::Send);
            return;
        }
        const int error = pending_error();
        is_connected_ = error == 0;
        if (is_connected_) {
            reactor_.ask_for(*channel_, Channel::Receive);
        }
        owner_.connect_finished(error);
    }

    void on_sent(int result) {
        std::string& bytes = channel_->sending;
        const bool was_backlogged = is_backlogged();
        if (result < 0 && result != -EAGAIN && result != -EINTR) {
            send_error_ = -result;
            return;
        }
        written_bytes_ += std::max(result, 0);
        bytes.erase(0, std::max(result, 0));
        has_sent_much_ = has_sent_much_ || !bytes.empty();
        if (unsent_bytes() > 0) {
            reactor_.ask_for(*channel_, bytes.empty() ? Channel::Send : Channel::AwaitRoom);
        } else if (bytes.capacity() > largest_kept_buffer) {
            bytes.shrink_to_fit();
            unsent_.shrink_to_fit();
        }
        if (was_backlogged) {
            owner_.writable();
        }
    }

    void warm_cache() const {
        constexpr std::ptrdiff_t line_bytes = 64;
        constexpr int lines = 8;
        __builtin_prefetch(&unsent_);
        for (int line = 0; line < lines; ++line) {
            __builtin_prefetch(reinterpret_cast<const char*>(&owner_) + line * line_bytes);
        }
    }

    void on_received(std::string_view bytes) { owner_.received(bytes); }
    void on_end(int error) { owner_.ended(end_after(error)); }

private:
    static constexpr std::size_t largest_small_send = 8 << 10;
    static constexpr std::size_t largest_kept_buffer = 32 << 10;

    void await_connection() override {
        channel_ = &reactor_.open(*this);
        reactor_.ask_for(*channel_, Channel::AwaitRoom);
    }

    void transmit(std::string_view bytes) override {
        if (channel_ != nullptr) {
            unsent_ += bytes;
            if (channel_->sending.empty()) {
                reactor_.ask_for(*channel_, Channel::Send);
            }
        }
    }

    UringReactor& reactor_;
    Channel* channel_ = nullptr;
    /// What is to follow `Channel::sending`, which must not move while the kernel has it.
    std::string unsent_;
    bool is_connected_ = false;
    bool has_sent_much_ = false;
};

UringReactor::UringReactor() {
    // Deferred work needs Linux 6.1, which has all the rest too. It keeps completions from interrupting us.
    io_uring_params settings{.cq_entries = 4096,
                             .flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                                      IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SUBMIT_ALL |
                                      IORING_SETUP_CQSIZE};
    has_ring_ = io_uring_queue_init_params(256, &ring_, &settings) == 0;
    memory_ = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    io_uring_buf_reg list{.ring_addr = reinterpret_cast<std::uintptr_t>(memory_),
                          .ring_entries = buffer_count};
    is_usable = has_ring_ && memory_ != MAP_FAILED && io_uring_register_buf_ring(&ring_, &list, 0) == 0;
    if (is_usable) {
        io_uring_register_ring_fd(&ring_);
        for (unsigned index = 0; index < buffer_count; ++index) {
            offer_buffer(index);
        }
    }
}

UringReactor::~UringReactor() {
    if (has_ring_) {
        io_uring_queue_exit(&ring_);
    }
    if (memory_ != MAP_FAILED) {
        munmap(memory_, mapped_bytes);
    }
}

std::unique_ptr<Socket> UringReactor::make_socket(Socket::Owner& owner) {
    return std::make_unique<UringSocket>(*this, owner);
}

void UringReactor::offer_buffer(unsigned index) {
    auto* list = static_cast<io_uring_buf*>(memory_);
    const std::atomic_ref tail(list->resv);
    const std::uint16_t end = tail.load(std::memory_order_relaxed);
    io_uring_buf& entry = list[end % buffer_count];
    entry.addr = reinterpret_cast<std::uintptr_t>(buffer(index));
    entry.len = buffer_bytes;
    entry.bid = static_cast<std::uint16_t>(index);
    tail.store(static_cast<std::uint16_t>(end + 1), std::memory_order_release);
}

Channel& UringReactor::open(UringSocket& socket) {
    const auto place = channels_.insert(channels_.end(), {&socket});
    place->place = place;
    return *place;
}

void UringReactor::ask_for(Channel& channel, Channel::Operation operation) {
    if (wanting_.empty()) {
        wanting_since_ = now();
    }
    if (std::exchange(channel.wanted, channel.wanted | operation) == 0) {
        wanting_.push_back(&channel);
    }
}

void UringReactor::abandon(Channel& channel) {
    channel.socket = nullptr;
    for (const Channel::Operation operation : {Channel::Receive, Channel::AwaitRoom}) {
        if ((channel.under_way & operation) != 0) {
            io_uring_sqe* entry = next_entry(0);
            io_uring_prep_cancel64(entry, channel.tag_of(operation), 0);
        }
    }
    if (channel.under_way != 0) {
        io_uring_submit_and_get_events(&ring_);
    }
    forget_if_done(channel);
}

void UringReactor::forget_if_done(Channel& channel) {
    if (channel.socket == nullptr && channel.wanted == 0 && channel.under_way == 0) {
        channels_.erase(channel.place);
    }
}

io_uring_sqe* UringReactor::next_entry(std::uint64_t tag) {
    io_uring_sqe* entry = nullptr;
    while ((entry = io_uring_get_sqe(&ring_)) == nullptr) {
        io_uring_submit(&ring_);
    }
    io_uring_sqe_set_data64(entry, tag);
    return entry;
}

// An entry is made only just before it is submitted, so its descriptor cannot have become another socket's.
unsigned UringReactor::prepare_wanted() {
    const Clock::time_point time = wanting_.empty() ? wanting_since_ : now();
    unsigned routine = 0;
    for (Channel* channel : wanting_) {
        const int wanted = std::exchange(channel->wanted, 0);
        for (const Channel::Operation operation : {Channel::Receive, Channel::Send, Channel::AwaitRoom}) {
            if ((wanted & operation) != 0 && channel->socket != nullptr) {
                channel->under_way |= operation;
                routine +=
                    channel->socket->prepare(next_entry(channel->tag_of(operation)), operation, time) ? 1 : 0;
            }
        }
        forget_if_done(*channel);
    }
    wanting_.clear();
    return routine;
}

void UringReactor::flush() {
    if (!wanting_.empty()) {
        prepare_wanted();
        io_uring_submit(&ring_);
    }
}

// A timeout on each wait would set the hardware's timer twice for every response, which is slow in a virtual
// machine.
void UringReactor::wake_by(Clock::time_point time) {
    if (alarms_.empty() || time < alarms_.back()) {
        alarms_.push_back(time);
        const auto seconds = std::chrono::floor<std::chrono::seconds>(time.time_since_epoch());
        alarm_time_ = {seconds.count(), Nanos(time.time_since_epoch() - seconds).count()};
        io_uring_prep_timeout(next_entry(alarm_tag), &alarm_time_, 0, IORING_TIMEOUT_ABS);
    }
}

Reactor::Round UringReactor::handle_events(Clock::time_point now, Clock::time_point until) {
    constexpr Nanos longest_hold = std::chrono::microseconds(50);
    const bool may_wait = until > now && io_uring_cq_ready(&ring_) == 0 && starved_.empty();
    const unsigned routine = prepare_wanted();
    io_uring_cqe* entry = nullptr;
    if (may_wait) {
        wake_by(until);
        io_uring_submit_and_wait(&ring_, routine + 1);
    } else {
        io_uring_submit_and_get_events(&ring_);
    }
    Round round{0, this->now()};
    const bool has_more =
        (IO_URING_READ_ONCE(*ring_.sq.kflags) & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW)) != 0;
    std::size_t freed_buffers = 0;
    warm_cache();
    for (std::size_t left = most_in_a_round; left > 0 && io_uring_cq_ready(&ring_) > 0; --left) {
        io_uring_peek_cqe(&ring_, &entry);
        const std::uint64_t tag = entry->user_data;
        const int result = entry->res;
        const unsigned flags = entry->flags;
        io_uring_cqe_seen(&ring_, entry);
        complete(tag, result, flags);
        freed_buffers += (flags & IORING_CQE_F_BUFFER) != 0 ? 1 : 0;
        if ((tag & Channel::Receive) != 0) {
            ++round.events;
            if (!wanting_.empty() && this->now() - wanting_since_ > longest_hold) {
                flush();
            }
        }
    }
    const bool is_drained = !has_more && io_uring_cq_ready(&ring_) == 0;
    const bool has_read_all = is_drained && starved_.empty();
    resume_starved(is_drained ? buffer_count : freed_buffers);
    return has_read_all ? round : Round{round.events};
}

// Were all to try again at once, most would fail again, and thousands of connections would do little else.
void UringReactor::resume_starved(std::size_t most) {
    for (; most > 0 && !starved_.empty(); --most) {
        Channel& channel = *starved_.front();
        starved_.pop_front();
        channel.under_way &= ~Channel::Receive;
        channel.socket != nullptr ? ask_for(channel, Channel::Receive) : forget_if_done(channel);
    }
}

// With thousands of connections, each one's state has left the cache by its next response. Fetching it for
// all at once lets the misses overlap.
void UringReactor::warm_cache() {
    constexpr std::size_t most_that_stay_cached = 1000;
    if (channels_.size() <= most_that_stay_cached) {
        return;
    }
    std::array<io_uring_cqe*, most_in_a_round> entries{};
    const std::span ready(entries.data(), io_uring_peek_batch_cqe(&ring_, entries.data(), entries.size()));
    for (const io_uring_cqe* entry : ready) {
        __builtin_prefetch(Channel::of(entry->user_data));
    }
    for (const io_uring_cqe* entry : ready) {
        if (const Channel* channel = Channel::of(entry->user_data);
            channel != nullptr && channel->socket != nullptr) {
            channel->socket->warm_cache();
        }
    }
}

void UringReactor::complete(std::uint64_t tag, int result, unsigned flags) {
    const auto operation = static_cast<int>(tag & Channel::operation_bits);
    if (operation == 0) {
        alarms_.resize(alarms_.size() - (tag == alarm_tag ? 1 : 0));
        return;
    }
    Channel& channel = *Channel::of(tag);
    const bool is_last = (flags & IORING_CQE_F_MORE) == 0;
    const unsigned index = flags >> IORING_CQE_BUFFER_SHIFT;
    channel.under_way &= is_last ? ~operation : ~0;
    if (UringSocket* socket = channel.socket) {
        if (operation == Channel::Send) {
            socket->on_sent(result);
        } else if (operation == Channel::AwaitRoom) {
            socket->on_room();
        } else if (result <= 0 && result != -ENOBUFS) {
            socket->on_end(-result);
        } else {
            if (is_last) {
                channel.under_way |= Channel::Receive;
                starved_.push_back(&channel);
            }
            if (result > 0) {
                socket->on_received({buffer(index), static_cast<std::size_t>(result)});
            }
        }
    } else {
        forget_if_done(channel);
    }
    if ((flags & IORING_CQE_F_BUFFER) != 0) {
        offer_buffer(index);
    }
}

} // namespace

std::unique_ptr<Reactor> make_uring_reactor() {
    auto reactor = std::make_unique<UringReactor>();
    return reactor->is_usable ? std::move(reactor) : nullptr;
}

} // namespace kneepoint
