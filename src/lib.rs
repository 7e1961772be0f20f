//! A model checker that compiles DVE models and Petri nets to native code.
