//! The samplers against answers that share no code with them.

mod exactness;
mod oracle;
mod running;
