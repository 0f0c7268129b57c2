#include "batch/items.h"

#include "batch/list_file.h"

#include <fmt/format.h>
#include <normprod/io/image.h>
#include <normprod/vision/stereo_sequence.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace normprod::app {
namespace {

namespace fs = std::filesystem;
using Operands = std::vector<Path>;

constexpr std::string_view placeholder = "{name}";

/// By name, without the hidden files that some systems leave beside each image.
std::set<Path> images_in(const Path& folder, std::set<Path>& skipped) {
  std::error_code error;
  std::set<Path> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const Path name = entry.path().filename();
    if (name.string().starts_with('.')) continue;
    if (std::error_code ignored; is_image_name(name)) {
      names.insert(name);
    } else if (!entry.is_directory(ignored)) {
      skipped.insert(entry.path());
    }
  }
  if (error) throw FileError(folder, "cannot list it as a folder: " + error.message());
  if (names.empty())
    throw FileError(folder, "there are no images in this folder, in a format that can be read");
  return names;
}

/// Files of one name go together. One that lacks its partner still makes an item, which then fails.
std::vector<Operands> items_of_folders(const std::vector<Path>& folders, std::set<Path>& skipped) {
  std::set<Path> names;
  std::size_t files = 0;
  for (const Path& folder : folders) {
    std::set<Path> own = images_in(folder, skipped);
    files += own.size();
    names.merge(own);
  }
  if (folders.size() > 1 && files == names.size()) {
    throw FileError(folders.back(),
                    fmt::format("no image here has the name of one in {}; pair them in a --list",
                                folders.front().string()));
  }
  std::vector<Operands> items;
  for (const Path& name : names) {
    Operands& operands = items.emplace_back();
    for (const Path& folder : folders) operands.push_back(folder / name);
  }
  return items;
}

Path whole(const Path& path) { return fs::absolute(path).lexically_normal(); }

std::vector<Operands> items_of_list(const Path& list, const std::vector<std::string>& columns) {
  std::vector<Operands> items;
  std::map<Path, ListedItem> seen;
  for (const ListedItem& item : parse_list(TextFile(list), columns)) {
    const auto [earlier, is_new] = seen.emplace(whole(item.files.front()), item);
    if (is_new) items.push_back(item.files);
    if (std::ranges::equal(earlier->second.files, item.files, {}, whole, whole)) continue;
    throw FileError(list, item.line,
                    fmt::format("line {} starts with the same file, and results are named after it",
                                earlier->second.line));
  }
  return items;
}

std::vector<std::string> item_names(const std::vector<Operands>& items) {
  Path shared = whole(items.front().front()).parent_path();
  for (const Operands& item : items) {
    while (*whole(item.front()).parent_path().lexically_relative(shared).begin() == "..") {
      shared = shared.parent_path();
    }
  }
  const auto relative = [&](const Operands& item) {
    return whole(item.front()).lexically_relative(shared);
  };
  std::map<Path, int> uses;
  for (const Operands& item : items) ++uses[relative(item).replace_extension()];
  std::vector<std::string> names;
  for (const Operands& item : items) {
    const Path bare = relative(item).replace_extension();
    names.push_back(uses[bare] == 1 ? bare : relative(item));
  }
  return names;
}

bool is_pattern(const std::string& word) { return word.find(placeholder) != word.npos; }

std::string filled_in(std::string word, const std::string& name) {
  for (std::size_t at = 0; (at = word.find(placeholder, at)) != word.npos; at += name.size()) {
    word.replace(at, placeholder.size(), name);
  }
  return word;
}

void check_options(const Request& request) {
  const Settings& settings = request.settings;
  if (request.operands.size() != (settings.has("list") ? 0 : request.operand_names().size())) {
    throw UsageError(fmt::format("a batch takes either a --list, or a folder for {}{}",
                                 fmt::join(request.operand_names(), " and one for "),
                                 request.layout_hint()));
  }
  const std::string output = settings.text("output").value_or("");
  if (output.empty() || is_standard_output(output) ||
      (is_image_name(output) && !is_pattern(output) && !fs::is_directory(output))) {
    throw UsageError("a batch needs -o FOLDER, or a pattern such as -o results/{name}.tif");
  }
  for (const Option& option : request.options()) {
    for (const std::string& word : settings.all(option.name)) {
      if (is_pattern(word) || option.name == "output") continue;
      if (option.is<takes::Output>() || (option.is<takes::Input>() && fs::is_directory(word))) {
        throw UsageError(fmt::format("in a batch, --{} needs {} in its path, as in FOLDER/{}{}",
                                     option.name, placeholder, placeholder,
                                     Path(word).has_extension() ? extension_of(word) : ".png"));
      }
    }
  }
}

BatchItem item_of(Request request, Operands operands, const std::string& name) {
  Settings& settings = request.settings;
  if (const std::string output = settings.text("output").value_or(""); !is_pattern(output)) {
    settings.set("output", {Path(output) / (std::string(placeholder) +
                                            request.command->batch_extension(operands.front()))});
  }
  settings.erase("list");
  settings.erase("shard");
  request.operands = operands;
  BatchItem item{name, request, std::move(operands)};
  for (const Option& option : request.options()) {
    const bool output = option.is<takes::Output>();
    if (!item.request.settings.has(option.name) || !(output || option.is<takes::Input>())) continue;
    std::vector<std::string> words = item.request.settings.all(option.name);
    for (std::string& word : words)
      (output ? item.outputs : item.inputs).emplace_back(word = filled_in(word, name));
    item.request.settings.set(option.name, words);
  }
  return item;
}

/// Over the items of every shard, so that no machine overwrites what another reads.
class Overwrites {
 public:
  void add_input(const Path& path) { inputs_.insert(place(path)); }
  void add_output(const Path& path) {
    if (!outputs_.insert(place(path)).second) refuse(path, "two outputs would go there");
  }
  void check() const {
    for (const Path& path : outputs_) {
      if (inputs_.contains(path)) refuse(path, "this output is also an input");
    }
  }

  static Path place(const Path& path) {
    std::error_code error;
    const Path resolved = fs::weakly_canonical(whole(path), error);
    return error ? whole(path) : resolved;
  }

 private:
  [[noreturn]] static void refuse(const Path& path, std::string_view cause) {
    throw UsageError(fmt::format("{}: {}; choose another folder", path.string(), cause));
  }

  std::set<Path> inputs_;
  std::set<Path> outputs_;
};

struct Shard {
  std::int64_t index = 1;
  std::int64_t count = 1;
};

Shard shard_of(const Settings& settings) {
  const std::string text = settings.text("shard").value_or("1/1");
  const std::size_t slash = std::min(text.find('/'), text.size() - 1);
  const Shard shard{parse_integer(text.substr(0, slash)).value_or(0),
                    parse_integer(text.substr(slash + 1)).value_or(0)};
  if (shard.index < 1 || shard.index > shard.count) {
    throw UsageError(
        fmt::format("--shard is {}, but must be K/N with K from 1 to N", in_quotes(text)));
  }
  return shard;
}

}  // namespace

Batch plan_batch(const Request& request) {
  check_options(request);
  const Settings& settings = request.settings;
  const Shard shard = shard_of(settings);
  const std::string output = settings.text("output").value_or("");
  Batch batch{is_pattern(output) ? Path(output.substr(0, output.find(placeholder))).parent_path()
                                 : Path(output)};
  batch.summary = batch.folder / (shard.count == 1 ? "summary.csv"
                                                   : fmt::format("summary-{}-of-{}.csv",
                                                                 shard.index, shard.count));
  for (const Path& folder : request.operands) {
    if (!same_file(folder, batch.folder / ".")) continue;
    throw UsageError(fmt::format(
        "{}: results here would be the next run's inputs; choose another folder", folder.string()));
  }

  const auto list = request.path("list");
  std::vector<Operands> all = list ? items_of_list(*list, request.operand_names())
                                   : items_of_folders(request.operands, batch.skipped);
  const auto sequence = settings.flag("sequence") ? std::make_shared<StereoSequence>() : nullptr;
  if (sequence && !list) {
    // Frame 2 comes before frame 10.
    std::ranges::sort(all, [](const Operands& a, const Operands& b) {
      return strverscmp(a.front().c_str(), b.front().c_str()) < 0;
    });
  }
  const std::vector<std::string> names = item_names(all);
  Overwrites overwrites;
  if (list) overwrites.add_input(*list);
  overwrites.add_output(batch.summary);
  for (std::int64_t k = 0; k < std::ssize(all); ++k) {
    BatchItem item = item_of(request, all[k], names[k]);
    item.request.sequence = sequence;
    for (const Path& path : item.inputs) overwrites.add_input(path);
    for (const Path& path : item.outputs) overwrites.add_output(path);
    if (k % shard.count == shard.index - 1) batch.items.push_back(std::move(item));
  }
  overwrites.check();
  return batch;
}

}  // namespace normprod::app
