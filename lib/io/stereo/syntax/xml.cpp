#include "stereo/syntax/nested_entries.h"
#include "stereo/syntax/syntax.h"

#include <expat.h>
#include <fmt/core.h>

#include <exception>
#include <memory>
#include <utility>

namespace normprod::calibration {
namespace {

class XmlReader {
 public:
  /// The declaration must come first, so blank lines before it are left out.
  explicit XmlReader(const TextFile& file)
      : document_(trimmed(file.text())), first_line_(file.line_of(document_)), tree_(file.path()) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), callback<&XmlReader::start>, callback<&XmlReader::end>);
    XML_SetCharacterDataHandler(parser_.get(), callback<&XmlReader::text>);
    XML_SetStartDoctypeDeclHandler(parser_.get(), callback<&XmlReader::doctype>);
  }

  Entries read() {
    const XML_Status status =
        XML_Parse(parser_.get(), document_.data(), static_cast<int>(document_.size()), XML_TRUE);
    if (failure_) std::rethrow_exception(failure_);
    if (status != XML_STATUS_OK) {
      fail(fmt::format("not valid XML: {}", XML_ErrorString(XML_GetErrorCode(parser_.get()))));
    }
    return tree_.entries();
  }

 private:
  /// No exception may pass through Expat, which is C.
  template <auto method, class... Arguments>
  static void callback(void* self, Arguments... arguments) {
    XmlReader& reader = *static_cast<XmlReader*>(self);
    if (reader.failure_) return;
    try {
      (reader.*method)(arguments...);
    } catch (...) {
      reader.failure_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  void start(const char* name, const char** attributes) {
    const bool has_key = !std::exchange(at_root_, false) && std::string_view(name) != "_";
    tree_.open(has_key ? name : "", line());
    text_.clear();
    binary_ = attributes[0] != nullptr && std::string_view(attributes[1]) == "binary";
  }
  void text(const char* letters, int count) { text_.append(letters, count); }
  void end(const char* /*name*/) {
    if (std::exchange(binary_, false)) {
      tree_.add_base64(text_);
    } else {
      tree_.innermost().add_words(text_);
    }
    text_.clear();
    tree_.close();
  }
  /// Its entities could unfold to any size.
  void doctype(const char* /*name*/, const char* /*system*/, const char* /*id*/, int /*subset*/) {
    fail("OpenCV's XML has no DOCTYPE");
  }

  int line() const {
    return first_line_ - 1 + static_cast<int>(XML_GetCurrentLineNumber(parser_.get()));
  }
  [[noreturn]] void fail(std::string_view cause) const {
    throw FileError(tree_.entries().path(), line(), cause);
  }

  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate("UTF-8"),
                                                                  XML_ParserFree};
  std::string_view document_;
  int first_line_;
  NestedEntries tree_;
  std::string text_;
  bool at_root_ = true;
  bool binary_ = false;
  std::exception_ptr failure_;
};

}  // namespace

Entries parse_xml(const TextFile& file) { return XmlReader(file).read(); }

}  // namespace normprod::calibration
