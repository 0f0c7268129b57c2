// Writes a frustrated 10 × 10 Ising grid, and evidence on two of its corners.
#include "ising.h"

#include <normprod/io/output_files.h>
#include <normprod/io/uai.h>

#include <cstdio>

int main(int count, char** words) try {
  const normprod::Path folder = count > 1 ? words[1] : ".";
  normprod::OutputFiles files;
  files.add(folder / "model.uai", normprod::uai_model_text(ising_grid(10, 1, 1, 1)));
  files.add(folder / "model.uai.evid", "2\n0 1\n99 0\n");
  files.commit();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
