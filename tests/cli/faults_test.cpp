// Full disks, signals, and files that ask for too much memory.

#include "catch.h"
#include "program.h"

#include <fmt/core.h>
#include <normprod/io/image.h>
#include <normprod/io/npy.h>
#include <unistd.h>

#include <csignal>
#include <opencv2/core.hpp>

using namespace normprod;

namespace {

/// Far from converging for many seconds.
const std::string long_run =
    "normprod solve slow.npy --smoothness potts --weight 9 --epsilon 0.3 --entropy uniform "
    "--residual 0 -o labels.npy";

void write_slow_model(const UserFolder& folder) {
  cv::Mat_<float> costs(400 * 400, 64);
  cv::RNG(1).fill(costs, cv::RNG::UNIFORM, 0, 20);
  OutputFiles files;
  write_npy(files, folder / "slow.npy", {400, 400, 64}, std::span(costs[0], costs.total()));
  files.commit();
}

/// Sends the signal once the program has begun to listen for Ctrl-C.
UserFolder::Run signalled(const UserFolder& folder, const std::string& command,
                          const char* signal) {
  return folder.shell(fmt::format(R"(env --default-signal=INT {} &
until [[ $(cat /proc/$!/comm) == normprod ]] && grep -q '^SigCgt.*[2367abef]$' /proc/$!/status; do
  kill -0 $!; sleep 0.01
done
kill -{} $!
wait $!)",
                                  command, signal));
}

bool has_litter(const UserFolder& folder) { return folder.shell("ls .normprod-*").status == 0; }

}  // namespace

TEST_CASE("a failed write keeps every output as it was") {
  const UserFolder folder;
  folder.write("labels.npy", "kept");
  folder.write("beliefs.npy", "kept");
  const std::string run =
      "normprod solve costs.npy --epsilon 1 --max-iterations 1 -o labels.npy --beliefs beliefs.npy";
  const auto [script, cause] = GENERATE_COPY(table<std::string, std::string>(
      {{"ulimit -f 200; " + run, "beliefs.npy: cannot write it: File too large"},
       {"ln -s /dev/full full.json; " + run + " --report full.json", "No space left on device"},
       {"mkdir folder.json; " + run + " --report folder.json", "this is a folder"}}));
  const auto failed = folder.shell(script);
  CHECK(failed.status == 1);
  CHECK_THAT(failed.err, ContainsSubstring(cause));
  CHECK(folder.read("labels.npy") == "kept");
  CHECK(folder.read("beliefs.npy") == "kept");
  CHECK_FALSE(has_litter(folder));
}

TEST_CASE("a read-only file or folder is refused before the inputs are read") {
  const UserFolder folder;
  // Root may write anywhere, unless it gives up that right.
  const std::string as_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override " : "";
  REQUIRE(folder.shell("mkdir -m 555 shut; echo kept >shut.npy; chmod 444 shut.npy").status == 0);
  for (const char* output : {"shut/labels.npy", "shut.npy"}) {
    const auto run = folder.shell(fmt::format("{}normprod solve none.npy -o {}", as_user, output));
    CHECK(run.status == 1);
    CHECK_THAT(run.err, ContainsSubstring("cannot write it: Permission denied"));
  }
}

TEST_CASE("Ctrl-C writes the best result so far, and says so") {
  const UserFolder folder;
  write_slow_model(folder);
  const auto run = signalled(folder, long_run + " --report run.json", "INT");
  CHECK(run.status == 128 + SIGINT);
  CHECK_THAT(run.err, ContainsSubstring("interrupted"));
  const auto report = nlohmann::json::parse(folder.read("run.json"));
  CHECK(report["stop_reason"] == "interrupted");
  CHECK(report["lower_bound"] <= report["energy"]);
  CHECK(read_npy_shape(folder / "labels.npy") == Shape{400, 400});
}

TEST_CASE("Ctrl-C ends the program by its signal, unless it was started to ignore that") {
  const UserFolder folder;
  folder.shell("mkfifo pipe");
  const auto [action, model, ending] =
      GENERATE(table<const char*, const char*, std::string>({{"default", "model.uai", "signal 2"},
                                                             {"default", "left.png", "signal 2"},
                                                             {"ignore", "model.uai", ""}}));
  // The program waits at the pipe until it has been signalled. Unlike a shell, xargs tells a signal
  // from an exit status.
  const auto run = folder.shell(fmt::format(R"(
    LC_ALL=C xargs sh -c 'echo $$ >pid; exec env --{}-signal=INT normprod solve pipe -o answer' &
    exec 3>pipe; kill -INT $(cat pid); cat {} >&3; exec 3>&-; wait $!)",
                                            action, model));
  CHECK_THAT(run.err, ContainsSubstring(ending));
  if (ending.empty()) {
    CHECK((run.status == 0 && folder.has("answer")));
    CHECK(run.err == folder.normprod("solve model.uai -o undisturbed").err);
  }
}

TEST_CASE("an answer on standard output is alone there, and keeps its place among other output") {
  const UserFolder folder;
  folder.report("solve model.uai -o answer");
  folder.shell("ln -s /dev/stdout link");
  const auto run = folder.shell(
      fmt::format("{{ echo before; normprod solve model.uai -o {}; echo after; }} >caught",
                  GENERATE("-", "/dev/stdout", "link")));
  CHECK(folder.read("caught") == "before\n" + folder.read("answer") + "after\n");
  CHECK_THAT(run.err, ContainsSubstring("lower bound"));
  CHECK_FALSE(folder.has("-"));
  CHECK(folder.normprod("--help >/dev/full").status == 1);
}

TEST_CASE("a killed run leaves its output as it was") {
  const UserFolder folder;
  write_slow_model(folder);
  folder.write("labels.npy", "kept");
  CHECK(signalled(folder, long_run, GENERATE("TERM", "KILL")).status > 128);
  CHECK(folder.read("labels.npy") == "kept");
  CHECK_FALSE(has_litter(folder));
}

TEST_CASE("progress is drawn on a terminal only") {
  const UserFolder folder;
  write_slow_model(folder);
  const std::string run = long_run + " --time-limit 0.6";
  CHECK_THAT(folder.shell("script -qec '" + run + "' /dev/null").out,
             ContainsSubstring(" s  solve"));
  CHECK(folder.shell(run).err.empty());
}

#ifndef __SANITIZE_ADDRESS__  // Its shadow memory fits under no cap.
TEST_CASE("a header that claims too much is refused without taking the memory") {
  const UserFolder folder;
  const cv::Mat pixels(8, 8, CV_8U, cv::Scalar(0));
  std::string jpeg = encode_image("a.jpg", pixels);
  folder.write("big.jpg", jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\x4E\x20\x4E\x20"));
  folder.write("big.pfm", "Pf\n20000 20000\n-1\n");
  std::string npy = encode_image("a.npy", pixels);
  npy.replace(npy.find("(8, 8), }"), 20, "(9000, 9000, 100), }");
  folder.write("short.npy", npy);
  std::filesystem::resize_file(folder.write("sparse.npy", npy), 8'100'000'128);

  for (const auto& [words, cause] : {std::pair{"denoise big.jpg", "too short"},
                                     {"denoise big.pfm", "too short"},
                                     {"solve short.npy", "too short"},
                                     {"solve sparse.npy", "MB of memory"}}) {
    const auto run = folder.shell(fmt::format("ulimit -d 200000; normprod {} --threads 2", words));
    CHECK(run.status == 1);
    CHECK_THAT(run.err, ContainsSubstring(cause));
  }
}

TEST_CASE("under a small limit a job fits, or says how much it needs") {
  const UserFolder folder;
  const char* words = GENERATE("stereo left.png right.png", "solve costs.npy --max-iterations 1");
  int status = 1;
  for (int megabytes = 60; status != 0 && megabytes <= 400; megabytes += 10) {
    const auto run =
        folder.shell(fmt::format("ulimit -d {}000; normprod {} --threads 16", megabytes, words));
    status = run.status;
    if (status != 0) CHECK_THAT(run.err, ContainsSubstring("it needs at least"));
  }
  CHECK(status == 0);
}
#endif
