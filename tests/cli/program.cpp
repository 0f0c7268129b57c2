#include "program.h"

#include <fmt/core.h>
#include <sys/wait.h>

UserFolder::UserFolder() {
  std::filesystem::copy(NORMPROD_BUILD_DIR "/samples/inputs", path(),
                        std::filesystem::copy_options::recursive);
}

UserFolder::Run UserFolder::shell(const std::string& script) const {
  const ScratchFolder own;
  own.write("script", script);
  const std::string line = fmt::format(
      R"(cd '{0}' && PATH='{1}':"$PATH" bash -euo pipefail '{2}/script' >'{2}/out' 2>'{2}/err' </dev/null)",
      path().string(), NORMPROD_BUILD_DIR, own.path().string());
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), own.read("out"),
          own.read("err")};
}

nlohmann::json UserFolder::report(const std::string& words) const {
  const Run run = normprod(words + " --report report.json");
  if (run.status != 0) {
    throw std::runtime_error(fmt::format("normprod {} gave {}: {}", words, run.status, run.err));
  }
  return nlohmann::json::parse(read("report.json"));
}
