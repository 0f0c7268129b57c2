#pragma once

#include "scratch_folder.h"

#include <nlohmann/json.hpp>

/// A user's folder: it starts with a copy of the sample inputs, and has normprod on its PATH.
class UserFolder : public ScratchFolder {
 public:
  struct Run {
    /// As a shell reports it: 128 + the signal for a killed program.
    int status = 0;
    std::string out;
    std::string err;
  };

  UserFolder();

  /// Runs a script here, under `bash -euo pipefail`.
  Run shell(const std::string& script) const;

  /// `words` go through the shell.
  Run normprod(const std::string& words) const { return shell("normprod " + words); }

  /// Runs normprod with a JSON report, and returns that. Throws, with the message, if it fails.
  nlohmann::json report(const std::string& words) const;
};
