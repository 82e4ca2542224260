#include "model/syntax/symbols.hpp"

namespace loopcheck {

std::optional<Symbol> known_name(std::u16string_view text) {
  const auto* found = std::ranges::find(kKnownNames, text);
  if (found == kKnownNames.end()) return std::nullopt;
  return Symbol{static_cast<std::uint32_t>(found - kKnownNames.begin())};
}

SymbolTable::SymbolTable() : SymbolTable(&known_names()) {}

SymbolTable::SymbolTable(const SymbolTable* base)
    : base_(base), first_(base == nullptr ? 0 : static_cast<std::uint32_t>(base->size())) {}

const SymbolTable& SymbolTable::known_names() {
  static const SymbolTable table = [] {
    SymbolTable names(nullptr);
    for (const std::u16string_view name : kKnownNames)
      names.add(name, name.starts_with(u"Symbol.") ? SymbolKind::Unique : SymbolKind::Text);
    return names;
  }();
  return table;
}

Symbol SymbolTable::intern(std::u16string_view text) {
  const auto hash = static_cast<std::uint32_t>(std::hash<std::u16string_view>{}(text));
  const std::optional<Symbol> found = find(text, hash);
  return found ? *found : add(text, SymbolKind::Text, hash);
}

Symbol SymbolTable::add(std::u16string_view text, SymbolKind kind) {
  return add(text, kind, static_cast<std::uint32_t>(std::hash<std::u16string_view>{}(text)));
}

Symbol SymbolTable::add(std::u16string_view text, SymbolKind kind, std::uint32_t hash) {
  const auto entry = static_cast<std::uint32_t>(entries_.size());
  if (entries_.size() * 2 >= buckets_.size()) {
    buckets_.assign(std::max<std::size_t>(256, buckets_.size() * 2), 0);
    characters_.reserve(2 * buckets_.size());
    entries_.reserve(buckets_.size() / 2);
    for (std::uint32_t old = 0; old < entry; ++old) index_entry(old);
  }
  entries_.push_back({static_cast<std::uint32_t>(characters_.size()),
                      static_cast<std::uint32_t>(text.size()), hash, kind});
  characters_ += text;
  index_entry(entry);
  return Symbol{first_ + entry};
}

SymbolKind SymbolTable::kind(Symbol symbol) const {
  return index_of(symbol) < first_ ? base_->kind(symbol) : entries_[index_of(symbol) - first_].kind;
}

std::u16string_view SymbolTable::text(Symbol symbol) const {
  if (index_of(symbol) < first_) return base_->text(symbol);
  const Entry& entry = entries_[index_of(symbol) - first_];
  return {characters_.data() + entry.offset, entry.size};
}

std::optional<Symbol> SymbolTable::find(std::u16string_view text, std::uint32_t hash) const {
  if (!buckets_.empty()) {
    const std::size_t mask = buckets_.size() - 1;
    for (std::size_t at = hash & mask; buckets_[at] != 0; at = (at + 1) & mask) {
      const std::uint32_t entry = buckets_[at] - 1;
      const Symbol symbol{first_ + entry};
      if (entries_[entry].hash == hash && this->text(symbol) == text) return symbol;
    }
  }
  return base_ == nullptr ? std::nullopt : base_->find(text, hash);
}

void SymbolTable::index_entry(std::uint32_t entry) {
  if (entries_[entry].kind != SymbolKind::Text) return;
  const std::size_t mask = buckets_.size() - 1;
  std::size_t at = entries_[entry].hash & mask;
  while (buckets_[at] != 0) at = (at + 1) & mask;
  buckets_[at] = entry + 1;
}

}  // namespace loopcheck
