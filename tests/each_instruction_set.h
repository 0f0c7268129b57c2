#pragma once

#include <hwy/targets.h>

#include "catch.h"

/// Runs `test` once for each instruction set that the build has and this processor can run.
template <class Test>
void for_each_instruction_set(const Test& test) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
}
