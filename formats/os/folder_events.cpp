#include "kiln/formats/os/folder_events.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "kiln/core/error.hpp"
#include "kiln/formats/os/stamp.hpp"

namespace kiln {
namespace {

using Kind = FolderEvents::Event::Kind;

constexpr uint32_t removals = IN_DELETE | IN_MOVED_FROM | IN_DELETE_SELF | IN_MOVE_SELF;
constexpr uint32_t changes =
    IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_ATTRIB | removals;

Kind kind_of(uint32_t mask) {
  if ((mask & IN_CREATE) != 0) return Kind::created;
  if ((mask & IN_MODIFY) != 0) return Kind::written;
  if ((mask & IN_CLOSE_WRITE) != 0) return Kind::closed;
  if ((mask & IN_MOVED_TO) != 0) return Kind::moved_in;
  if ((mask & IN_ATTRIB) != 0) return Kind::status;
  return (mask & IN_Q_OVERFLOW) != 0 ? Kind::lost : Kind::removed;
}

}  // namespace

FolderEvents::FolderEvents() : queue_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
  if (queue_) return;
  fail(ErrorKind::limit, "no folder can be watched: {}; raise fs.inotify.max_user_instances",
       describe_errno(errno));
}

std::optional<FolderEvents::Watch> FolderEvents::watch(const std::string& folder) {
  const Watch watch = inotify_add_watch(queue_.number(), folder.empty() ? "." : folder.c_str(),
                                        changes | IN_ONLYDIR | IN_EXCL_UNLINK);
  if (watch >= 0) return watch;
  if (errno != ENOSPC && errno != ENOMEM) return std::nullopt;
  fail(ErrorKind::limit, "{}: no more folders can be watched; raise fs.inotify.max_user_watches",
       folder);
}

void FolderEvents::unwatch(Watch watch) { inotify_rm_watch(queue_.number(), watch); }

std::vector<FolderEvents::Event> FolderEvents::await(
    std::optional<std::chrono::milliseconds> at_most) {
  pollfd polled{queue_.number(), POLLIN};
  while (poll(&polled, 1, at_most ? static_cast<int>(at_most->count()) : -1) < 0) {
    if (errno != EINTR) fail(ErrorKind::io, "folders cannot be watched: {}", describe_errno(errno));
  }
  std::vector<char> buffer(size_t{1} << 16);
  const ssize_t size = read(queue_.number(), buffer.data(), buffer.size());
  std::vector<Event> events;
  for (size_t at = 0; std::cmp_less(at, size);) {
    inotify_event head{};
    std::memcpy(&head, &buffer[at], sizeof head);
    at += sizeof head;
    events.push_back({kind_of(head.mask), head.wd, head.len > 0 ? &buffer[at] : "",
                      (head.mask & IN_ISDIR) != 0});
    at += head.len;
  }
  return events;
}

std::chrono::nanoseconds next_file_date() {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  wait_for_next_tick();
  return now;
}

}  // namespace kiln
