#include "browser.h"

#include <fmt/core.h>
#include <normprod/core/require.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>

using normprod::require;

namespace {

/// Chromium reads commands from descriptor 3, and answers on 4.
constexpr const char* launch = R"sh(
browser=$(command -v chromium || command -v google-chrome || command -v chromium-browser)
((EUID)) || as_root=--no-sandbox
exec timeout 200 "$browser" --headless ${as_root:-} --disable-gpu --disable-quic --no-first-run \
  --disable-background-networking --disable-component-update --disable-sync --user-data-dir="$0" \
  --remote-debugging-pipe 3<&0 4>&0 </dev/null &>"$0/log")sh";

}  // namespace

Browser::Browser(const std::filesystem::path& page, Device device) : device_(device) {
  std::array<int, 2> ends{};
  require<std::runtime_error>(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0,
                              "no socket for the browser");
  socket_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  const std::array<const char*, 5> words{"bash", "-c", launch, profile_.path().c_str(), nullptr};
  const int error = posix_spawnp(&process_, "bash", &actions, nullptr,
                                 const_cast<char* const*>(words.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  require<std::runtime_error>(error == 0, "the browser did not start");

  const Json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
  for (const char* method : {"Page.enable", "Runtime.enable", "Log.enable"}) call(method);
  call("Emulation.setDeviceMetricsOverride", {{"width", device.width},
                                              {"height", device.height},
                                              {"deviceScaleFactor", 1},
                                              {"mobile", device.touch}});
  call("Emulation.setTouchEmulationEnabled", {{"enabled", device.touch}});
  const Json scheme{{"name", "prefers-color-scheme"}, {"value", device.dark ? "dark" : "light"}};
  call("Emulation.setEmulatedMedia", {{"features", Json::array({scheme})}});
  call("Page.navigate", {{"url", "file://" + page.string()}});
  evaluate(R"(new Promise((done) => {
    const look = () => (document.readyState === "complete" ? setTimeout(done) : setTimeout(look, 10));
    look();
  }))");
}

Browser::~Browser() {
  close(socket_);  // At which it quits.
  waitpid(process_, nullptr, 0);
}

Browser::Json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> block{};
    const ssize_t count = read(socket_, block.data(), block.size());
    if (count <= 0) throw std::runtime_error("the browser quit: " + profile_.read("log"));
    unread_.append(block.data(), count);
  }
  const std::size_t end = unread_.find('\0');
  Json message = Json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);
  return message;
}

Browser::Json Browser::call(const std::string& method, const Json& parameters) {
  Json command{{"id", ++calls_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) command["sessionId"] = session_;
  const std::string text = command.dump();
  send(socket_, text.c_str(), text.size() + 1, MSG_NOSIGNAL);
  while (true) {
    const Json message = receive();
    const std::string event = message.value("method", "");
    if (message.contains("error") || event == "Runtime.exceptionThrown" ||
        event == "Log.entryAdded") {
      throw std::runtime_error(fmt::format("in {}: {}", method, message.dump()));
    }
    if (message.value("id", 0) == calls_) return message["result"];
  }
}

Browser::Json Browser::evaluate(const std::string& javascript) {
  Json answer = call("Runtime.evaluate",
                     {{"expression", javascript}, {"returnByValue", true}, {"awaitPromise", true}});
  if (answer.contains("exceptionDetails")) throw std::runtime_error(answer.dump());
  return answer["result"]["value"];
}

Browser::Json Browser::each(const std::string& selector, const std::string& javascript) {
  return evaluate(fmt::format("[...document.querySelectorAll({})].map((e) => {})",
                              Json(selector).dump(), javascript));
}

Browser::Point Browser::place(const std::string& selector, Point share) {
  const Json box = evaluate(fmt::format(
      R"({{ const e = document.querySelector({}); e.scrollIntoView({{block: "nearest"}});
            e.getBoundingClientRect().toJSON() }})",
      Json(selector).dump()));
  return {box["x"].get<double>() + share.x * box["width"].get<double>(),
          box["y"].get<double>() + share.y * box["height"].get<double>()};
}

void Browser::move_mouse(Point to, bool pressed) {
  call("Input.dispatchMouseEvent",
       {{"type", "mouseMoved"}, {"x", to.x}, {"y", to.y}, {"button", pressed ? "left" : "none"}});
}

void Browser::drag(Point from, Point to) {
  const auto button = [&](const char* type, Point at) {
    call("Input.dispatchMouseEvent",
         {{"type", type}, {"x", at.x}, {"y", at.y}, {"button", "left"}, {"clickCount", 1}});
  };
  move_mouse(from);
  button("mousePressed", from);
  move_mouse(to, true);
  button("mouseReleased", to);
}

void Browser::click(Point at) {
  if (!device_.touch) return drag(at, at);
  call("Input.synthesizeTapGesture", {{"x", at.x}, {"y", at.y}, {"gestureSourceType", "touch"}});
}

void Browser::swipe(const std::vector<std::pair<Point, Point>>& fingers) {
  const auto touch = [&](const char* type, double share) {
    Json points = Json::array();
    for (const auto& [from, to] : fingers) {
      points.push_back(
          {{"x", std::lerp(from.x, to.x, share)}, {"y", std::lerp(from.y, to.y, share)}});
    }
    call("Input.dispatchTouchEvent", {{"type", type}, {"touchPoints", points}});
  };
  touch("touchStart", 0);
  touch("touchMove", 0.5);
  touch("touchMove", 1);
  call("Input.dispatchTouchEvent", {{"type", "touchEnd"}, {"touchPoints", Json::array()}});
}

void Browser::press(const std::string& key, bool shift) {
  constexpr int shift_bit = 8;
  for (const char* type : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent",
         {{"type", type}, {"key", key}, {"modifiers", shift ? shift_bit : 0}});
  }
}
