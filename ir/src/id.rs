//! The ids of the parts of a model.

use spelunk_base::define_id;

define_id! {
    /// A variable or an array of a model.
    pub VarId
}
define_id! {
    /// A constant table of a model.
    pub TableId
}
define_id! {
    /// A command of a model.
    pub CommandId
}
define_id! {
    /// A process of a model.
    pub ProcessId
}
define_id! {
    /// A channel of a model.
    pub ChannelId
}
define_id! {
    /// A transition of one process.
    pub MoveId
}
define_id! {
    /// A temporary of one effect.
    pub TempId
}
define_id! {
    /// A type of a model.
    pub TypeId
}
