#include "catch.h"
#include "program.h"

#include <normprod/io/image.h>

#include <csignal>

namespace {

/// With small images in photos/, left/ and right/.
class BatchFolder : public UserFolder {
 public:
  BatchFolder() {
    shell("mkdir photos left right");
    for (const std::string name : {"a.png", "b c.png", "=d,1.png"}) {
      const cv::Rect part(20 * static_cast<int>(name.size()), 100, 72, 24);
      for (const auto& [source, folder] :
           {std::pair{"noisy.png", "photos/"}, {"left.png", "left/"}, {"right.png", "right/"}}) {
        write(folder + name,
              normprod::encode_image(name, normprod::read_image(*this / source)(part).clone()));
      }
    }
  }

  /// The first line of what a successful batch prints.
  std::string counts(const std::string& words) const {
    const Run run = normprod(words);
    INFO(run.err);
    REQUIRE(run.status == 0);
    return run.out.substr(0, run.out.find(", in "));
  }
};

}  // namespace

TEST_CASE("a folder gives what single runs give, and a bad item stops nothing") {
  const BatchFolder folder;
  folder.write("photos/A broken one.png", "no image");
  folder.write("photos/._a.png", "what macOS leaves");
  folder.write("photos/notes.txt", "no image either");
  const auto run = folder.normprod("denoise photos -o out --report 'out/reports/{name}.json'");
  CHECK(run.status == 1);
  CHECK_THAT(run.err, ContainsSubstring("A broken one.png"));
  CHECK_THAT(run.err, ContainsSubstring("can be read: photos/notes.txt.\n"));
  CHECK_THAT(run.out, ContainsSubstring("3 done, 0 finished before, 1 failed"));
  folder.report("denoise 'photos/b c.png' -o alone.png");
  CHECK(folder.read("out/b c.png") == folder.read("alone.png"));
  CHECK(folder.has("out/reports/a.json"));
  const std::string summary = folder.read("out/summary.csv");
  CHECK(summary.starts_with("name,status,image,output,energy,lower_bound,"));
  CHECK_THAT(summary, ContainsSubstring("\nA broken one,failed,"));
  CHECK_THAT(summary, ContainsSubstring("\n\"'=d,1\",done,\"photos/=d,1.png\","));
}

TEST_CASE("a rerun skips only what is finished with the same settings and files") {
  const BatchFolder folder;
  const std::string words = "denoise photos -o out";
  CHECK(folder.counts(words) == "3 done, 0 finished before, 0 failed");
  const std::string summary = folder.read("out/summary.csv");
  CHECK(folder.counts(words + " --threads 1") == "0 done, 3 finished before, 0 failed");
  CHECK(folder.read("out/summary.csv") == summary);
  folder.shell("rm out/a.png; cp photos/a.png 'photos/b c.png'");
  CHECK(folder.counts(words) == "2 done, 1 finished before, 0 failed");
  CHECK(folder.counts(words + " --sigma 5") == "3 done, 0 finished before, 0 failed");
}

TEST_CASE("GNU parallel runs the shards, and a last run joins their summaries") {
  const BatchFolder folder;
  const std::string words = "stereo left right --max-disparity 31 -o out";
  CHECK(folder.shell("parallel normprod " + words + " --shard {}/2 ::: 1 2").status == 0);
  CHECK(folder.shell("wc -l < out/summary-1-of-2.csv; wc -l < out/summary-2-of-2.csv").out ==
        "3\n2\n");
  CHECK(folder.counts(words) == "0 done, 3 finished before, 0 failed");
  CHECK(folder.has("out/b c.pfm"));
  CHECK(folder.counts(words + " --shard 9/9") == "0 done, 0 finished before, 0 failed");
}

TEST_CASE("lists are read as people save them") {
  const BatchFolder folder;
  const std::string words = "stereo --list lists/pairs.csv --max-disparity 31 -o out";
  folder.shell("mkdir lists; cd lists; ln -s ../left ../right .");
  folder.write("lists/pairs.csv", "left/a.png\tright/a.png\nleft/b c.png\tright/b c.png\n");
  REQUIRE(folder.counts(words) == "2 done, 0 finished before, 0 failed");
  for (const char* text :
       {"\xEF\xBB\xBFLeft,Right\r\nleft/a.png,right/a.png\r\n,\r\nleft/b c.png,right/b c.png,,",
        "sep=;\nNote;Right view;Left view\n;right/a.png;left/a.png\nx;right/b c.png;left/b c.png",
        "# pairs\n\n left/a.png   right/a.png # first\n\"left/b c.png\" 'right/b c.png'\n",
        "left\\a.png; right\\a.png\r\"left/b c.png\";\"right/b c.png\"\rleft/a.png "
        "right/a.png\r"}) {
    folder.write("lists/pairs.csv", text);
    CHECK(folder.counts(words) == "0 done, 2 finished before, 0 failed");
  }
  folder.write("lists/pairs.csv", "left/a.png right/a.png\nleft/b c.png right/b c.png\n");
  CHECK_THAT(folder.normprod(words).err,
             ContainsSubstring("pairs.csv:2: a line must name LEFT and RIGHT"));
}

TEST_CASE("items of one name keep their folders, and a piped list starts at the working folder") {
  const BatchFolder folder;
  CHECK(folder.counts("denoise --list <(ls left/* right/a.png) -o 'out/{name}.tif'") ==
        "4 done, 0 finished before, 0 failed");
  CHECK(folder.has("out/left/=d,1.tif"));
  CHECK(folder.has("out/right/a.tif"));
}

TEST_CASE("a batch that would lose files, or makes no sense, is refused before any work") {
  const BatchFolder folder;
  const std::string before = folder.read("photos/a.png");
  folder.write("list.txt", "photos/a.png\nphotos/b c.png\n");
  for (const auto& [words, cause] : {std::pair{"denoise photos -o photos/", "another folder"},
                                     {"denoise --list list.txt -o photos", "also an input"},
                                     {"denoise photos -o out --report all.json", "{name}"},
                                     {"denoise photos -o -", "-o FOLDER"},
                                     {"denoise photos -o one.png", "-o FOLDER"},
                                     {"denoise photos -o out --shard 0/2", "K from 1 to N"},
                                     {"denoise noisy.png -o out --shard 1/2", "folder"},
                                     {"stereo left . -o out", "--list"},
                                     {"compare denoise photos", "compare takes no folder"}}) {
    const auto run = folder.normprod(words);
    CHECK(run.status != 0);
    CHECK_THAT(run.err, ContainsSubstring(cause));
  }
  CHECK(folder.read("photos/a.png") == before);
  CHECK_FALSE(folder.has("out"));
}

TEST_CASE("an interrupted item does not count as finished") {
  const BatchFolder folder;
  // The program waits at this pipe, which stands for the second item, until it has been signalled.
  const auto run = folder.shell(R"(
    cd photos; mv a.png ../a.png; mkfifo a.png; cd ..
    env --default-signal=INT normprod denoise photos -o out & exec 3> photos/a.png
    kill -INT $!; cat a.png >&3; exec 3>&-; wait $!)");
  CHECK(run.status == 128 + SIGINT);
  const std::string summary = folder.read("out/summary.csv");
  CHECK_THAT(summary, ContainsSubstring("\na,interrupted,") && ContainsSubstring("\nb c,waiting,"));
  CHECK_FALSE(folder.has("out/.finished/a.txt"));
}

TEST_CASE("a summary.csv that is the user's own is kept") {
  const BatchFolder folder;
  const std::string own = GENERATE("my,data\n", "name,status,image,output,message,my notes\n");
  folder.write("summary.csv", own);
  const auto run = folder.normprod("denoise photos -o '{name}_clean.png'");
  CHECK(run.status == 1);
  CHECK_THAT(run.err, ContainsSubstring("summary.csv: "));
  CHECK(folder.read("summary.csv") == own);
  CHECK_FALSE(folder.has("a_clean.png"));
}

TEST_CASE("settings that one item refuses stop no other") {
  const BatchFolder folder;
  folder.shell("mkdir rigs");
  const std::string rig = "cam0=[70 0 36; 0 70 12; 0 0 1]\ndoffs=0\nbaseline=100\n";
  folder.write("rigs/=d,1.txt", "Q = 1 0 0 -36 0 1 0 -12 0 0 0 70 0 0 10 0\n");
  for (const char* name : {"rigs/a.txt", "rigs/b c.txt"}) folder.write(name, rig);
  const std::string words = "stereo left right -o out --depth 'out/{name}.tif'";
  const auto run = folder.normprod(words + " --calibration 'rigs/{name}.txt'");
  CHECK(run.status == 1);
  CHECK_THAT(run.out, ContainsSubstring("2 done, 0 finished before, 1 failed"));
  CHECK_THAT(folder.read("out/summary.csv"), ContainsSubstring("--baseline-unit"));
  CHECK(folder.normprod(words).status == 2);
}

TEST_CASE("a name may start with # or hold any bytes") {
  const BatchFolder folder;
  for (const char* name : {"#1.png", "b\xFF.png"}) folder.write(name, folder.read("photos/a.png"));
  folder.write("list.csv", "# Day 1\nimage\n#1.png\n#2.png\nb\xFF.png\n");
  const std::string words = "denoise --list list.csv -o out --report 'out/{name}.html'";
  CHECK(folder.counts(words) == "2 done, 0 finished before, 0 failed");
  CHECK(folder.counts(words) == "0 done, 2 finished before, 0 failed");
  for (const char* name : {"out/summary.csv", "out/b\xFF.html"}) {
    CHECK_THAT(folder.read(name), ContainsSubstring("b\uFFFD") && !ContainsSubstring("\xFF"));
  }
}
