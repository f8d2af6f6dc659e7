// The text of ADDA's result files.
#pragma once

#include <functional>

#include "io/section.hpp"
#include "io/tables.hpp"
#include "results/convergence.hpp"

namespace aureole {

/// Receives a file's text piece by piece, on the root.
using TextSink = std::function<void(std::string_view)>;

std::string cross_sections_text(const Section& section);
std::string quadrature_text(const Quadrature& quadrature);

/// The rows of all these ranks, in order.
void write_table(const Rows& rows, Threads& threads, Communicator& ranks, const TextSink& sink);

/// Formats rows [0, count) of every rank in parallel, and hands them to the root's sink in order. Collective.
void write_rows(Index count, Threads& threads, Communicator& ranks,
                const std::function<void(Range, std::string&)>& format, const TextSink& sink);

}  // namespace aureole
