#pragma once

#include "scratch_folder.h"

#include <sys/types.h>

#include <nlohmann/json.hpp>

/// A page in headless Chromium, worked through the DevTools protocol, so that it gets the events of
/// a real mouse, finger and keyboard. Whatever fails throws, as does any error in the page.
class Browser {
 public:
  using Json = nlohmann::json;
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Device {
    int width = 1280;
    int height = 900;
    bool touch = false;
    bool dark = false;
  };

  Browser(const std::filesystem::path& page, Device device);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  /// A DevTools command, and its result.
  Json call(const std::string& method, const Json& parameters = Json::object());
  Json evaluate(const std::string& javascript);
  /// `javascript` for each element `e` that matches.
  Json each(const std::string& selector, const std::string& javascript = "e.innerText");
  /// In the first element that matches, from 0 to 1 across and down. It is scrolled into view.
  Point place(const std::string& selector, Point share = {0.5, 0.5});

  void move_mouse(Point to, bool pressed = false);
  void drag(Point from, Point to);
  /// With a finger, on a device that has touch.
  void click(Point at);
  void click(const std::string& selector) { click(place(selector)); }
  /// Each finger goes from its first point to its second.
  void swipe(const std::vector<std::pair<Point, Point>>& fingers);
  void press(const std::string& key, bool shift = false);

 private:
  Json receive();

  ScratchFolder profile_;
  Device device_;
  pid_t process_ = 0;
  int socket_ = -1;
  std::string unread_;
  std::string session_;
  int calls_ = 0;
};
