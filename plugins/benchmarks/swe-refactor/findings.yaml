# Written by assay audit --save. To change it, audit and save again.
formatVersion: 1
findings:
  - task: checkstyle/bfb3e5f5e416211bc95799426edba4581b442d0d_98_106_399_409_98_106
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 72a51f21f378, task: 7b0e20ea2c4b, solution: 1fd1af8f4514}
    tree: 29d35635545ead8d1a7c55834f3a0e17e556dd9c
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: checkstyle/bfb3e5f5e416211bc95799426edba4581b442d0d_68_76_399_409_68_76
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 72a51f21f378, task: 93496edcb229, solution: 943125fbe339}
    tree: 29d35635545ead8d1a7c55834f3a0e17e556dd9c
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: checkstyle/bfb3e5f5e416211bc95799426edba4581b442d0d_101_117_399_409_101_117
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 72a51f21f378, task: 7a6da9e2fdf2, solution: 2523aa2a81fb}
    tree: 29d35635545ead8d1a7c55834f3a0e17e556dd9c
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: checkstyle/4d5c877fce566569ecf6ac16b67aeeb6a32be8b7_962_1077_1150_1162_962_1019
    status: unsound
    message: No test passes on the untouched repository, so no patch can be verified.
    controls: {baselineSound: false}
    madeOn: {benchmark: 86fb5ef244b3, task: 1b01d9b0fe26, solution: 7cef37be589d}
    tree: d77953ad91a7fd76feb0256ad1f57c0a14cc157e
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: checkstyle/4d5c877fce566569ecf6ac16b67aeeb6a32be8b7_962_1077_1133_1148_962_1019
    status: unsound
    message: No test passes on the untouched repository, so no patch can be verified.
    controls: {baselineSound: false}
    madeOn: {benchmark: 86fb5ef244b3, task: 1b01d9b0fe26, solution: c0b0f8d77706}
    tree: d77953ad91a7fd76feb0256ad1f57c0a14cc157e
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: checkstyle/4d5c877fce566569ecf6ac16b67aeeb6a32be8b7_962_1077_1115_1131_962_1019
    status: unsound
    message: No test passes on the untouched repository, so no patch can be verified.
    controls: {baselineSound: false}
    madeOn: {benchmark: 86fb5ef244b3, task: 1b01d9b0fe26, solution: e97751cc4e19}
    tree: d77953ad91a7fd76feb0256ad1f57c0a14cc157e
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: checkstyle/4d5c877fce566569ecf6ac16b67aeeb6a32be8b7_962_1077_1096_1113_962_1019
    status: unsound
    message: No test passes on the untouched repository, so no patch can be verified.
    controls: {baselineSound: false}
    madeOn: {benchmark: 86fb5ef244b3, task: 1b01d9b0fe26, solution: 89f551c4fa23}
    tree: d77953ad91a7fd76feb0256ad1f57c0a14cc157e
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: checkstyle/4d5c877fce566569ecf6ac16b67aeeb6a32be8b7_962_1077_1077_1094_962_1019
    status: unsound
    message: No test passes on the untouched repository, so no patch can be verified.
    controls: {baselineSound: false}
    madeOn: {benchmark: 86fb5ef244b3, task: 1b01d9b0fe26, solution: 8ee9485a469d}
    tree: d77953ad91a7fd76feb0256ad1f57c0a14cc157e
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: checkstyle/4d5c877fce566569ecf6ac16b67aeeb6a32be8b7_962_1077_1062_1075_962_1019
    status: unsound
    message: No test passes on the untouched repository, so no patch can be verified.
    controls: {baselineSound: false}
    madeOn: {benchmark: 86fb5ef244b3, task: 1b01d9b0fe26, solution: 0929c66362d8}
    tree: d77953ad91a7fd76feb0256ad1f57c0a14cc157e
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/0fe519be5f0e676f2adbcf02d916651231acebd6_159_174_165_172_153_163
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e43b44f1f8db, task: df798638bff6, solution: 05821d4d4975}
    tree: 99257764a00d066fd4a69a65fde1579fee4dee1d
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/d6e836d453c75d3ff5de3860fb863ed7277ddd52_46_51__51_56
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 8b3eb3b421b1, task: 31687450b93d, solution: 07e7389ac821}
    tree: 8e7c2a0ba3d669641e2466a21dfcee57b894329b
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/7ecca22f175c644da3096940a4ce899be5b33740_175_184_229_233_179_192
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 7dea1b62c861, task: 611be3f34f75, solution: 4f02d94337fc}
    tree: 636a72f4771ba52f5a048bb8787d862d71ecdb99
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/7ecca22f175c644da3096940a4ce899be5b33740_164_173_229_233_164_177
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 7dea1b62c861, task: fdb1b1f6b25e, solution: e676ab2d1d25}
    tree: 636a72f4771ba52f5a048bb8787d862d71ecdb99
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/7ecca22f175c644da3096940a4ce899be5b33740_164_180_183_195_164_181
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 7dea1b62c861, task: 1dc609e2d55f, solution: b2d19a95b811}
    tree: 636a72f4771ba52f5a048bb8787d862d71ecdb99
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/7ecca22f175c644da3096940a4ce899be5b33740_88_126_112_134_88_110
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 7dea1b62c861, task: a6531f9658bd, solution: 4c41f65422a8}
    tree: 636a72f4771ba52f5a048bb8787d862d71ecdb99
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/7ecca22f175c644da3096940a4ce899be5b33740_210_233_269_289_259_267
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 7dea1b62c861, task: 299c7067018c, solution: f83f221b1c16}
    tree: 636a72f4771ba52f5a048bb8787d862d71ecdb99
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/7ecca22f175c644da3096940a4ce899be5b33740_186_195_229_233_194_207
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 7dea1b62c861, task: b0af1d1a03f0, solution: aa5c0bc0109c}
    tree: 636a72f4771ba52f5a048bb8787d862d71ecdb99
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/7ecca22f175c644da3096940a4ce899be5b33740_169_180_223_229_211_221
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 7dea1b62c861, task: 54877cf8e6dd, solution: e00ff21494ca}
    tree: 636a72f4771ba52f5a048bb8787d862d71ecdb99
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/d6e836d453c75d3ff5de3860fb863ed7277ddd52_88_97__142_151
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 8b3eb3b421b1, task: dee55409ae63, solution: 1879a9a9f35a}
    tree: 8e7c2a0ba3d669641e2466a21dfcee57b894329b
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/d6e836d453c75d3ff5de3860fb863ed7277ddd52_77_86__131_140
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 8b3eb3b421b1, task: c7ff67f8543b, solution: 5bf945c5c154}
    tree: 8e7c2a0ba3d669641e2466a21dfcee57b894329b
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/d6e836d453c75d3ff5de3860fb863ed7277ddd52_67_75__121_129
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 8b3eb3b421b1, task: d238333f7303, solution: 0fe5bb7cfadd}
    tree: 8e7c2a0ba3d669641e2466a21dfcee57b894329b
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/d6e836d453c75d3ff5de3860fb863ed7277ddd52_53_55__67_69
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 8b3eb3b421b1, task: 9132a9ca8696, solution: 16f6ce30bef7}
    tree: 8e7c2a0ba3d669641e2466a21dfcee57b894329b
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/d6e836d453c75d3ff5de3860fb863ed7277ddd52_134_153__272_291
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 8b3eb3b421b1, task: 5d8f2498e40d, solution: f31a278c5aa0}
    tree: 8e7c2a0ba3d669641e2466a21dfcee57b894329b
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-io/d6e836d453c75d3ff5de3860fb863ed7277ddd52_107_122__238_253
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 8b3eb3b421b1, task: fa37b878fd4c, solution: 02ea6147e779}
    tree: 8e7c2a0ba3d669641e2466a21dfcee57b894329b
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_190_210_403_420_205_216
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: e254846a591d, solution: b7a44824afe2}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_171_188_218_231_195_203
    status: unsound
    message: 'The reference solution does not pass: Of 621 tests that passed at baseline, 1 no longer pass: org.apache.commons.lang3.RandomUtilsTest::testConstructor. The reference solution is cut out of its commit in whole declarations, with any other edits to those. The refactoring cannot be done alone: the method had no code like that of secure that can be extracted by itself.'
    controls: {baselineSound: true, noopFails: true, oraclePasses: false, oracleVerified: false}
    madeOn: {benchmark: e6bdca922167, task: 4496dcfe4920, solution: 5c83c7fdf5c2}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_160_169_375_384_184_193
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: e956fda4365c, solution: 783b12efec56}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_127_136_345_354_160_169
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 8bf5dec4c60d, solution: 888e260ee14f}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_94_103_316_325_136_145
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 992f993aba45, solution: b2101b580ad2}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_61_70_286_295_112_121
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 7bd97da572ad, solution: 96d1bfe9a2b5}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_46_59_218_231_101_110
    status: unsound
    message: 'The reference solution does not pass: Of 621 tests that passed at baseline, 1 no longer pass: org.apache.commons.lang3.RandomUtilsTest::testConstructor. The reference solution is cut out of its commit in whole declarations, with any other edits to those. The refactoring cannot be done alone: the method had no code like that of secure that can be extracted by itself.'
    controls: {baselineSound: true, noopFails: true, oraclePasses: false, oracleVerified: false}
    madeOn: {benchmark: e6bdca922167, task: 655f7ced0a33, solution: ec1004273eee}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_515_529_875_891_528_543
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: bad40fc4efdc, solution: d596373c07f1}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_485_498_844_857_497_510
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 6623e87cc9f8, solution: a5d4dc73c1da}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_454_468_811_826_464_479
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 26ba220a4b83, solution: 9e8be91109d6}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_423_436_778_792_431_445
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: ad1ec16d811c, solution: a6263edcfebe}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_392_405_747_760_400_413
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 617b4417147a, solution: b28246209c2d}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_362_375_716_729_369_382
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 67ea39c727aa, solution: 6dc7bd1a838a}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_341_360_695_714_352_367
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 6208f9fbffa7, solution: 202620df1290}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_150_175_671_693_168_190
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 0cfd82a6e473, solution: 3ad3c530a0ec}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_129_148_651_669_148_166
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: d13709f8d3ed, solution: 5c6ffabe0203}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_133_150_287_289_135_152
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 8e02cbcadddd, solution: c73425d8531f}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_113_131_287_289_115_133
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 5ef40bc81dd0, solution: c75f26a4a599}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_101_111_287_289_103_113
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 133114c2e10b, solution: 930362f81e7d}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_90_99_287_289_92_101
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: e50d346112c2, solution: 7f715af9a7ab}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_72_88_291_293_74_90
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: aa166241f31b, solution: bfff28f6cb5b}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_62_70_287_289_64_72
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 06545eebc2bb, solution: b0aad2df6b02}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_52_60_287_289_54_62
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 1e97cbfe9aaa, solution: f807ac90138b}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_110_127_631_649_132_146
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: b4ee47208f6b, solution: 655f404b3d96}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_91_108_613_629_115_130
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: 6fb9e8232012, solution: b7f4264e3682}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/c95ee37dffd44b01d2b816e0d943013bc7bd866c_77_89_597_611_100_113
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e6bdca922167, task: ff1040c01ea4, solution: bcf163298a70}
    tree: 5b58dae3dafd199b0895ab17ca6d5ee20c44da41
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/426ebb13ee04af4f7d7efcb6338e86b3a4ccca98_367_379_431_439_367_379
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e3e359875062, task: 2602e22359d7, solution: aea42b8380d2}
    tree: a55a0ff8167d717d5698ca511da39374c9d7f526
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/426ebb13ee04af4f7d7efcb6338e86b3a4ccca98_316_331_431_439_316_331
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: e3e359875062, task: 8877ba01df24, solution: 04f59596da14}
    tree: a55a0ff8167d717d5698ca511da39374c9d7f526
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_167_191_411_418_167_191
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 8a51ca1034b5, solution: fe1bbdd79245}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_270_283_287_289_272_285
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 9dc3b8b2438b, solution: ce17ff12d277}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_259_268_287_289_261_270
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: a4ed2f5ca411, solution: 66e24d9181e9}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_249_257_287_289_251_259
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 8cdfadc931ea, solution: cc758e8c8215}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_240_247_287_289_242_249
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: da3abcaeae08, solution: 0b2d0f89f9fe}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_203_238_291_293_205_240
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 07eb08f935a6, solution: 28480edc7b2d}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_189_201_287_289_191_203
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: "00e762321347", solution: 4231d6de2238}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_175_187_287_289_177_189
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 7b7a5c60e1c7, solution: 51316c0a3e50}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_166_173_287_289_168_175
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: d9ae824dd70e, solution: c867dcc4c604}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_152_164_287_289_154_166
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 946d7474774b, solution: f921e299f752}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_374_409_411_418_374_409
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 8359726d80af, solution: dce3fb21c3ec}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_323_339_411_418_323_339
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 4633b45a67bb, solution: 474c8344b203}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_306_321_411_418_306_321
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: e7bb3cd2faf9, solution: 9e9120454aca}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_286_304_411_418_286_304
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 72635dffc28f, solution: a651b600bfea}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: commons-lang/5d146cd06965432812c11ea8a6b458b3d2f56f65_272_284_411_418_272_284
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: ba6705f7018d, task: 506531faef78, solution: 8b800b6a42d0}
    tree: 3605cfd7b3d2f29f4d91256a33b8a53998918ea0
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_95_104_307_311_96_103
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: 371958551c08, solution: 84028ba0ef9f}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_50_78_313_316_49_78
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: 2b5700512285, solution: a41eb1f8148a}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_40_48_313_316_40_47
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: 541cd7fe2065, solution: d98f5f98dadc}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_226_232_313_316_231_236
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: 876858422b52, solution: f29db0acc1fe}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_218_224_307_311_225_229
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: f0b041835c8d, solution: c19416e168c3}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_198_216_313_316_206_223
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: 7060637f0a7b, solution: 31a57ce83aeb}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_176_196_313_316_185_204
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: f3c72c58572f, solution: f0e62dc0cb1d}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_106_115_307_311_105_112
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: 8b946922e64f, solution: 32bcc1e1fc9e}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_276_287_313_316_273_283
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: 76bfd713482f, solution: be408138068c}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_262_273_313_316_261_271
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: ebc18b056198, solution: 93a1d0d9bf13}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_249_260_313_316_249_259
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: 053d660776c3, solution: 0dba9b499c38}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/a73aba7b8cef7c52666d25169a3f6e495c65bcd2_235_247_307_311_239_247
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1c72b96e6216, task: 48985433239c, solution: 4d1c17afd1cc}
    tree: 18646bd8eb1b6e36e70b7198bb84a5d864257525
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: javaparser/627b56302d259409e9bc50b20d77803484f18b5c_93_164_120_191_106_118
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: c302941c56ef, task: 37060f750468, solution: c4be2f90d8f9}
    tree: 77fdef9dc845734c3e2d02857285b4bee4d6c60c
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/aad22b88bf3332cf304da6f558152b59cdbeea2b_403_412__395_412_414_416
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 86cdbe2b707c, task: 690941e554fd, solution: 17006dadf997}
    tree: a527ce56cae3744d56dff80bc15ba31145932839
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/1bf8438b65858565dbb64736bfe13aae9cfc1b5a_21_27_29_34_21_27
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 72bb88b467ad, task: 6d0361ef6d14, solution: 1c07c7ef91a3}
    tree: 0b005c554babffa92dbb4d752a9858a6898af946
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/1bf8438b65858565dbb64736bfe13aae9cfc1b5a_23_40_42_47_23_40
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 72bb88b467ad, task: 997df7bedc15, solution: 647eeacce117}
    tree: 0b005c554babffa92dbb4d752a9858a6898af946
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/610155b8c22138329f0723eec22521627dbc52ae_232_251_273_292_235_255
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 5bfe67716465, task: 4dd76f718e08, solution: 3acfec2bf26b}
    tree: 38c2d295a5d00caf49da7b3ae6cec7ad64988194
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/d9861ecdb6e487f6c352437ee823879aca3b81d4_15_40__15_34_42_45
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 1a615e93c43a, task: 4a4234ed4dc2, solution: 7db11d1238c4}
    tree: d16e91de14390a8b701cb3972fa3d320e36f3b6a
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/627b85abfd9c1f6c69b14f9d33fb292868fe6826_969_982__986_1031_984_1024
    status: unsound
    message: 'The reference solution does not pass: The patched code does not build: it does not compile: src/main/java/org/junit/rules/ExpectedException.java:22: error: reference not found The reference solution is cut out of its commit in whole declarations, with any other edits to those. The refactoring cannot be done alone: its code names the type variable T.'
    controls: {baselineSound: true, noopFails: true, oraclePasses: false, oracleVerified: false}
    madeOn: {benchmark: 50df1f8eec08, task: 1134ba160e22, solution: 6a701cb824b1}
    tree: 58acceda62c7331163392e821ab87adf496f33ce
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/2adef6f30c64c5e5e14e9261637d113f7adda884_94_124_149_155_103_133
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d1630ef8f75a, task: dde3c5e31cae, solution: 07b487c4a1c8}
    tree: 5a5e41100d8824c0fb4c04f7b33937b11e360c3f
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/2adef6f30c64c5e5e14e9261637d113f7adda884_86_92_149_155_95_101
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d1630ef8f75a, task: 65e1d8a8e871, solution: 30ab51bb03e5}
    tree: 5a5e41100d8824c0fb4c04f7b33937b11e360c3f
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/2adef6f30c64c5e5e14e9261637d113f7adda884_33_40_149_155_37_49
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d1630ef8f75a, task: e5a1b311c7db, solution: 63d0e5a1ea1f}
    tree: 5a5e41100d8824c0fb4c04f7b33937b11e360c3f
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/6ba9c4dc1e71e9ceb2e35991e8fc0e4aee69ad6e_27_38_39_42_27_37
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 8e5018bed54a, task: f548e5ee815b, solution: f86e8cbe1004}
    tree: d8673eba03b9f6041d53cc613242f7eb84e59f90
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/2db63942882d91020b46d7333285e5c94f1d1e52_179_207_235_240_137_161
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 95645e7588c4, task: 4079c0c8b3db, solution: 6dd8df07b81b}
    tree: ccf2bf63bcfd8c12cbc667d39e936e99f9096dc6
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/2db63942882d91020b46d7333285e5c94f1d1e52_152_165_235_240_122_135
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 95645e7588c4, task: a5118dbf5e7b, solution: 1ad272b6c6a6}
    tree: ccf2bf63bcfd8c12cbc667d39e936e99f9096dc6
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/2db63942882d91020b46d7333285e5c94f1d1e52_92_103_242_248_96_111
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: 95645e7588c4, task: a0858f44240b, solution: 26b0bff0c17b}
    tree: ccf2bf63bcfd8c12cbc667d39e936e99f9096dc6
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: junit4/2db63942882d91020b46d7333285e5c94f1d1e52_83_90_242_248_81_94
    status: unsound
    message: 'The reference solution does not pass: RefactoringMiner finds no Extract Method on org.junit.internal.runners.statements.FailOnTimeoutTest.throwExceptionIfTheSecondCallToEvaluateNeedsTooMuchTime(). The reference solution is cut out of its commit in whole declarations, with any other edits to those. The refactoring cannot be done alone: the method had no code like that of run that can be extracted by itself.'
    controls: {baselineSound: true, noopFails: true, oraclePasses: false, oracleVerified: false}
    madeOn: {benchmark: 95645e7588c4, task: 784538b81c12, solution: 36810d2275fd}
    tree: ccf2bf63bcfd8c12cbc667d39e936e99f9096dc6
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: pmd/18f393da3c8dc4aa426b27307baf55c3f700e6f1_431_451_501_503_431_451
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d753476b2bb3, task: 49596b0fc36a, solution: 5016b8786ef2}
    tree: 4777f7fa4b17d8f5f371c1b34b96f59176ce8050
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: pmd/18f393da3c8dc4aa426b27307baf55c3f700e6f1_392_404_501_503_392_404
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d753476b2bb3, task: 5402d089c0bd, solution: 39c07f5a3dd3}
    tree: 4777f7fa4b17d8f5f371c1b34b96f59176ce8050
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
  - task: pmd/18f393da3c8dc4aa426b27307baf55c3f700e6f1_473_495_501_503_473_495
    status: controlled
    message: Doing nothing fails, and the reference solution is verified. The published rule gives no verdict on it.
    controls: {baselineSound: true, noopFails: true, oraclePasses: true, oracleVerified: true}
    madeOn: {benchmark: d753476b2bb3, task: c0b96c522bb0, solution: 190de5f9a9b0}
    tree: 4777f7fa4b17d8f5f371c1b34b96f59176ce8050
    metrics: {behaviour: "2", java_build: "5", refactoring_miner: "4", workspace_changed: "1"}
